package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// uncountedPath is the file whose presence turns counting off for this person.
func uncountedPath() string { return filepath.Join(configDir(), "no-usage") }

// whyUncounted names what keeps this person's use from being counted; empty if nothing does.
func whyUncounted() string {
	for _, variable := range []string{"SKILLGRAPH_NO_USAGE", "DO_NOT_TRACK"} {
		if value := strings.ToLower(os.Getenv(variable)); value != "" && value != "0" && value != "false" {
			return variable
		}
	}
	if _, err := os.Stat(uncountedPath()); err == nil {
		return "`skillgraph usage --off`"
	}
	return ""
}

// countedAs is the name under which an agent's uses are counted; empty if they are not to be.
func countedAs(agent string) string {
	if whyUncounted() != "" {
		return ""
	}
	return agent
}

// callingAgent is the agent that runs this command, or else fallback.
func callingAgent(fallback string) string {
	if h := harness.Calling(); h != nil {
		return h.Name
	}
	return fallback
}

func setCounting(a *app, on bool) (err error) {
	if on {
		err = safefile.Remove(uncountedPath())
	} else {
		err = safefile.Write(uncountedPath(), safefile.Private, nil)
	}
	if err != nil {
		return err
	}
	why := whyUncounted()
	return a.print(map[string]bool{"counting": why == ""}, func() {
		if why == "" {
			a.printf("What you use on this machine is counted, if the server counts.")
		} else {
			a.printf("What you use on this machine is not counted, and none of your prompts is kept, because of %s.",
				why)
			a.printf("If the server keeps an audit, that goes on. `skillgraph doctor` says whether it does.")
		}
	})
}

func describeCounting(server *client.StatusStatus, project client.Project) string {
	if !server.CountsUsage {
		return "this server counts none"
	} else if why := whyUncounted(); why != "" {
		return "yours is not counted, because of " + why
	}
	where := ""
	if project.Name != "" {
		where = ", here as the project " + skill.ProjectID{Name: project.Name, Key: project.Key}.Distinct()
	}
	return "which skills you use is counted" + where + ". The counts do not name you; `skillgraph usage --off` stops them"
}

func describePrompts(server *client.StatusStatus, project client.Project) string {
	span := skill.DescribeHours(server.PromptHours)
	switch {
	case server.PromptHours == 0 && project.KeepPrompts:
		return "none is stored: this project agrees to it, but the server keeps none"
	case server.PromptHours == 0:
		return "none is stored"
	case !project.KeepPrompts:
		return "none is stored from here; the server keeps those of projects with keep_prompts, for " + span
	case whyUncounted() != "":
		return "none of yours is stored, though this project agrees to it"
	}
	return "the start of each is STORED for " + span +
		", with credentials masked, and editors can read it; `skillgraph usage --off` stops that for you"
}
