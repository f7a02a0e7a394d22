package delivery

import (
	"errors"
	"os"
	"os/exec"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Lacking returns those of some needs that this machine does not meet. It runs nothing, and keeps no value.
// Only a client may call it: the server's machine is not the reader's.
func Lacking(needs skill.Needs) skill.Needs {
	lacking := skill.Needs{
		Programs:  slices.DeleteFunc(slices.Clone(needs.Programs), isInstalled),
		Variables: slices.DeleteFunc(slices.Clone(needs.Variables), isSet),
	}
	if !slices.ContainsFunc(needs.AnyProgram, isInstalled) {
		lacking.AnyProgram = needs.AnyProgram
	}
	return lacking
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil || errors.Is(err, exec.ErrDot)
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }

// CheckMachine has the delivery say which of the skill's needs this machine lacks.
func (d *Delivery) CheckMachine() {
	needs := d.Needs()
	if d.Audience == skill.CLI { // any other calls its tools, and is given no commands
		needs = needs.WithCommands(d.Commands)
	}
	d.Lacks = new(Lacking(needs))
}

// needs says what the reader's machine lacks, or if that was not checked, all that the skill declares.
func needs(r reading) string {
	if r.Lacks == nil {
		if declared := r.Needs().String(); declared != "" {
			return "The skill needs " + declared + "."
		}
	} else if lacking := r.Lacks.String(); lacking != "" {
		return "This machine lacks what the skill needs: " + lacking + ". Tell the user before a step that needs it."
	}
	return ""
}

// compatibilityLine is the author's text, so it goes with the instructions and not among the notices.
func (d *Delivery) compatibilityLine() string {
	if text := d.Compatibility(); text != "" {
		return "Compatibility: " + text
	}
	return ""
}
