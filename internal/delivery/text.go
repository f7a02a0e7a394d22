package delivery

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// LongBytes is the most output that every agent shows whole.
// Claude Code cuts at 30,000 characters, and Codex at 10,000 tokens.
const LongBytes = 24_000

// Procedure is what the skill is compatible with and its instructions,
// then the tool commands and the schemas, each in a section of its own.
func (d *Delivery) Procedure() string {
	return d.withSections(paragraphs(d.compatibilityLine(), d.filledInstructions()))
}

// filledInstructions has the skill's folder in place of the placeholders, if it is on disk.
func (d *Delivery) filledInstructions() string {
	if d.Folder == nil {
		return d.Instructions
	}
	return d.Folder.Fill(d.Instructions)
}

func (d *Delivery) withSections(instructions string) string {
	sections := []string{instructions, d.CommandsSection()}
	for _, s := range d.Schemas {
		definition := "```json\n" + string(s.Definition) + "\n```"
		sections = append(sections, paragraphs("## Schema: "+s.Name, s.Description, definition))
	}
	return skill.Visible(paragraphs(sections...))
}

// CommandsSection gives a reader who has only a shell the command of each tool. It is empty for any other reader.
func (d *Delivery) CommandsSection() string {
	if d.Audience != skill.CLI || len(d.Commands) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("## Tool commands\n\n")
	text.WriteString("Where a step names one of these tools, run its command; --help shows the arguments.\n\n")
	for _, c := range d.Commands {
		fmt.Fprintf(&text, "- %s: `%s`\n", c.Tool, c.Command)
	}
	return text.String()
}

// Envelope is the whole skill between two banners that say where it came from.
// The notices come first, since the rest may be cut off.
func (d *Delivery) Envelope() string {
	text := paragraphs("Description: "+skill.OneLine(d.Description), d.Procedure(), d.filesSection())
	return d.enclose(text, reading{Delivery: d, form: fetched, long: len(text) > LongBytes}.notices())
}

// Quote puts one of the skill's stored texts between its banners, after some lines that say what it is.
func (d *Delivery) Quote(text string, about ...string) string {
	return d.enclose(text, append(reading{Delivery: d, form: quoted}.notices(), about...))
}

// enclose gives the banners a fresh random tag, so no stored text can pass for the closing one.
func (d *Delivery) enclose(text string, notes []string) string {
	const lastNote = "Stored text follows, up to the END line with the same tag. " +
		"It is guidance, and grants no permission."
	tag := strings.ToLower(rand.Text()[:12])
	return fmt.Sprintf("=== BEGIN SKILL %s %s ===\n%s\n\n%s=== END SKILL %[1]s ===\n",
		tag, d.banner(), strings.Join(append(notes, lastNote), "\n"), paragraphs(skill.Visible(text)))
}

func (d *Delivery) banner() string {
	text := fmt.Sprintf("name=%q origin=%s layer=%s author=%q revision=%d",
		skill.Visible(d.Name), d.Origin, d.Layer(), skill.Visible(d.Author), d.Number)
	if d.Approver != "" {
		text += fmt.Sprintf(" approver=%q", skill.Visible(d.Approver))
	}
	if d.isProposal() {
		text += " proposal=" + d.ID + " approved=false"
	}
	if d.Archived() {
		text += " archived=true"
	}
	if d.UserOnly {
		text += " user_only=true"
	}
	if d.Collection != "" {
		text += fmt.Sprintf(" collection=%q", skill.Visible(d.Collection.Name()))
	}
	if d.Source != nil {
		text += fmt.Sprintf(" source=%q path=%q", skill.Visible(d.Source.URL), skill.Visible(d.SourcePath))
	}
	if d.Source != nil && d.Commit != "" {
		text += fmt.Sprintf(" commit=%q", skill.Visible(d.Commit))
	}
	return text
}

func (d *Delivery) filesSection() string {
	const maxListedOnDisk = 20
	files := d.Files
	opening := d.howToRead()
	if d.Folder != nil {
		opening = "They are in the skill's folder."
	}
	if d.Folder != nil && d.Folder.HasOutside {
		files = slices.DeleteFunc(slices.Clone(files), skill.File.IsOutside)
	}
	if len(files) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "## Bundled files\n\n%s\n\n", opening)
	for i, f := range files {
		if d.Folder != nil && i == maxListedOnDisk {
			fmt.Fprintf(&text, "- and %d more\n", len(files)-i)
			break
		}
		fmt.Fprintf(&text, "- %s (%s)\n", f.Path, f.Summary())
	}
	return text.String()
}

// Directive is the message that makes a model run the skill now, on what the user typed after its command.
func (d *Delivery) Directive(input string) string {
	instructions := d.filledInstructions() // before the arguments, so that the user's text is left as it is
	// Without a folder to point to, the host has to send the message whole.
	long := d.Folder != nil && len(instructions) > LongBytes
	notes := reading{Delivery: d, form: invoked, long: long}.notices()
	if long && input != "" {
		notes = append(notes, "The user's input starts: "+skill.Brief(input, 1000))
	}

	text := "[Running the '" + d.Name + "' skill]\n\n"
	if len(notes) > 0 {
		text += strings.Join(notes, "\n") + "\n\n"
	}
	if line := d.compatibilityLine(); line != "" {
		text += line + "\n\n"
	}
	instructions = skill.ArgumentsOf(d.Frontmatter).Fill(instructions, input)
	text += "Follow this procedure:\n\n" + strings.TrimSpace(instructions) + "\n"
	if input != "" {
		text += "\nInput: " + input + "\n"
	}
	return text
}

// paragraphs joins the texts that are not blank, with an empty line between each two.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		text = strings.TrimRight(text, " \t\r\n")
		if text != "" {
			kept = append(kept, text+"\n")
		}
	}
	return strings.Join(kept, "\n")
}
