package skillmd

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxDescription is the longest description that the Agent Skills format allows, in characters.
const maxDescription = 1024

// fields is a frontmatter that is being taken apart. What is never taken is kept as given.
type fields struct {
	top, metadata map[string]any
}

// take removes a key from the top level and from metadata, and returns its value. The top level wins.
func (f fields) take(key string) any {
	value := f.top[key]
	delete(f.top, key)
	if slices.Contains(metadataKeys, key) {
		for _, spelling := range slices.Sorted(maps.Keys(f.metadata)) {
			if canonicalKey(spelling) == key {
				if nested := f.takeMetadata(spelling); value == nil {
					value = nested
				}
			}
		}
	}
	return value
}

func (f fields) takeMetadata(key string) any {
	value := f.metadata[key]
	delete(f.metadata, key)
	return value
}

// interpret fills in the content from the header.
func (d *Document) interpret(folder string) error {
	f := fields{top: map[string]any{}}
	for key, e := range d.header {
		f.top[key] = e.value
	}
	if metadata, ok := f.top[keyMetadata].(map[string]any); ok {
		f.metadata = maps.Clone(metadata)
		delete(f.top, keyMetadata)
	}
	for _, key := range asNames(f.takeMetadata(keyEncoded)) {
		if text, ok := f.metadata[key].(string); ok && (text == "null" || skill.JSON(text).Value() != nil) {
			f.metadata[key] = skill.JSON(text).Value()
		}
	}
	switch f.takeMetadata(keyBodyForm) {
	case bodyVerbatim:
	case bodyUntrimmed:
		d.Body = lineEndings.Replace(d.Body)
	default:
		d.Body = tidyBody(d.Body)
	}

	d.ownFiles = asNames(f.takeMetadata(keyOwnFiles))
	d.Rendered = f.takeMetadata(keyRendered) != nil
	d.interpretName(f, folder)
	d.interpretDescription(f)
	for _, key := range fieldKeys {
		key.read(&d.Content, f.take(key.name))
	}
	unlisted := asNames(f.takeMetadata(keyUnlisted))
	d.ToolWhitelist = slices.DeleteFunc(append(asNames(f.take(keyToolWhitelist)), impliedTools(f.top, f.metadata)...),
		func(name string) bool { return slices.Contains(unlisted, strings.TrimSpace(name)) })
	if err := d.interpretFlags(f); err != nil {
		return err
	}

	if original := skill.JSON(asText(f.takeMetadata(keyOriginalMetadata))).Value(); len(f.metadata) > 0 {
		f.top[keyMetadata] = f.metadata
	} else if original != nil {
		f.top[keyMetadata] = original
	}
	var err error
	d.Frontmatter, err = skill.NewJSON(f.top)
	d.LacksCommand = d.LacksCommand && d.TakesArguments()
	return err
}

// An original is used only while the exported value still stands beside it; otherwise someone has edited that.
func (d *Document) interpretName(f fields, folder string) {
	d.Name = strings.TrimSpace(asText(f.take(keyName)))
	if strings.ContainsAny(d.Name, "\n\t") {
		d.Name = skill.OneLine(d.Name)
	}
	if original := asText(f.takeMetadata(keyOriginalName)); original != "" && skill.FolderName(original) == d.Name {
		d.Name = original
	}
	if d.Name == "" {
		d.Name = folder
		d.warn(1, "there is no name; using the folder's, %s", skill.Quote(folder))
	}
}

func (d *Document) interpretDescription(f fields) {
	d.Description = strings.TrimSpace(asText(f.take(keyDescription)))
	original := asText(f.takeMetadata(keyOriginalDescription))
	switch length := utf8.RuneCountInString(d.Description); {
	case original != "" && skill.Shorten(original, maxDescription) == d.Description:
		d.Description = original
	case length > maxDescription:
		d.warn(d.header[keyDescription].line,
			"the description has %d characters; it is kept whole, but the Agent Skills format allows %d and an export shortens it",
			length, maxDescription)
	case length == 0:
		d.Description = skill.Shorten(cmp.Or(firstParagraph(d.Body), d.Name), maxDescription)
		d.warn(max(1, d.header[keyDescription].line), "there is no description; using %q",
			skill.Shorten(d.Description, 80))
	}
}

// impliedTools returns the tools that kept keys put on the whitelist.
func impliedTools(top, metadata map[string]any) []string {
	names := asNames(top[keyTools])
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if canonicalKey(key) == keyTools {
			names = append(names, asNames(metadata[key])...)
		}
	}
	return append(names, asNames(top[keyAllowedTools])...)
}

func (d *Document) interpretFlags(f fields) error {
	given := map[string]bool{}
	for _, key := range []string{keyUserOnly, keyNoModel, keyUserFacing, keyUserInvocable} {
		value := f.take(key)
		if value == nil || value == "" {
			continue
		}
		flag, ok := asFlag(value)
		if !ok {
			return refuse(cmp.Or(d.header[key].line, d.header[keyMetadata].line), "%s is %s; write true or false", key,
				skill.Quote(asText(value)))
		}
		given[key] = flag
	}
	d.UserOnly = given[keyUserOnly] || given[keyNoModel]
	d.UserFacing = d.UserOnly
	if flag, ok := given[keyUserInvocable]; ok {
		d.UserFacing = flag
		f.top[keyUserInvocable] = flag // harnesses read it, and their default is the opposite of ours
	}
	if flag, ok := given[keyUserFacing]; ok {
		d.UserFacing = flag
	}
	_, invocable := given[keyUserInvocable]
	_, facing := given[keyUserFacing]
	d.LacksCommand = !invocable && !facing && !d.UserFacing
	return nil
}
