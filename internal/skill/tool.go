package skill

import (
	"cmp"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var identifier = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9_.:/-]*$`)

// Tool is something that a skill can tell an agent to call.
type Tool struct {
	ID              string
	Name            string
	Description     string
	ParameterSchema JSON
	Archived        bool
	// Handler and CLICommand are the native extension.
	Handler    string
	CLICommand string
}

// Command is the one that the tool delivers; empty if none.
func (t *Tool) Command() string {
	if t.Archived {
		return ""
	}
	return t.CLICommand
}

// ToolCommand tells a reader that has only a shell how to use a tool.
type ToolCommand struct {
	Tool    string
	Command string
}

// EntitySchema is a named JSON Schema for a thing that skills work on.
type EntitySchema struct {
	Name        string
	Description string
	Definition  JSON
}

// Normalize trims the tool's lines and defaults its handler to its name.
func (t *Tool) Normalize() {
	t.Handler = cmp.Or(strings.TrimSpace(t.Handler), t.Name)
	t.CLICommand = strings.TrimSpace(t.CLICommand)
}

// Validate reports why the tool cannot be stored.
func (t *Tool) Validate() error {
	if err := ValidateIdentifier("tool name", t.Name); err != nil {
		return err
	}
	switch {
	case len(t.Description)+len(t.ParameterSchema) > MaxDefinitionBytes:
		return Errorf(TooLarge, "tool %q is larger than 256 KiB", t.Name)
	case len(t.Handler) > MaxPathBytes || len(t.CLICommand) > MaxPathBytes:
		return Errorf(TooLarge, "the handler or command of tool %q is longer than %d bytes", t.Name, MaxPathBytes)
	case !isLine(t.Handler) || !isLine(t.CLICommand):
		return Errorf(Invalid, "the handler and the command of tool %q must each be one line of text", t.Name)
	case t.ParameterSchema != "" && t.ParameterSchema[0] != '{':
		return Errorf(Invalid, "the parameter schema of tool %q must be a JSON object", t.Name)
	}
	return validateText("description", t.Description)
}

// Fingerprint covers what an author writes of the tool.
func (t *Tool) Fingerprint() string {
	return HashOf(t.Name, t.Description, string(t.ParameterSchema), t.Handler, t.CLICommand).String()
}

// Validate reports why the schema cannot be stored.
func (s *EntitySchema) Validate() error {
	if err := ValidateIdentifier("schema name", s.Name); err != nil {
		return err
	}
	switch {
	case len(s.Description)+len(s.Definition) > MaxDefinitionBytes:
		return Errorf(TooLarge, "schema %q is larger than 256 KiB", s.Name)
	case !strings.HasPrefix(string(s.Definition), "{"):
		return Errorf(Invalid, "the definition of schema %q must be a JSON object", s.Name)
	}
	return validateText("description", s.Description)
}

// Fingerprint covers the whole schema.
func (s *EntitySchema) Fingerprint() string {
	return HashOf(s.Name, s.Description, string(s.Definition)).String()
}

// IsIdentifier reports whether a tool, rule or schema could have a name.
func IsIdentifier(name string) bool {
	return len(name) <= MaxNameLength && identifier().MatchString(name)
}

// ValidateIdentifier checks the name of a tool, rule or schema.
func ValidateIdentifier(what, name string) error {
	if !IsIdentifier(name) {
		return Errorf(Invalid, "the %s %s must be 1 to %d of A-Z, a-z, 0-9, _ and, after the first, . : / -", what,
			Quote(name), MaxNameLength)
	}
	return nil
}
