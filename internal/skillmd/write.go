package skillmd

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Format writes a SKILL.md for a person to edit: Skillgraph's keys at the top level, and the name as it is.
// Parse gives the same content back, without its files.
func Format(c *skill.Content) []byte {
	f := ownFields(c)
	f.top[keyName], f.top[keyDescription] = c.Name, c.Description
	return f.write(c.Body)
}

// Export writes a SKILL.md that is valid under the Agent Skills format. What
// had to change for that is kept under metadata, so Parse gives the same content back.
func Export(c *skill.Content) []byte {
	f := ownFields(c)
	if unusual := unusualFiles(c.Files); len(unusual) > 0 {
		f.metadata[keyOwnFiles] = joinNames(unusual)
	}
	var encoded []string
	for key, value := range f.metadata {
		if _, isText := value.(string); !isText { // the format allows only strings here
			f.metadata[key] = encodeJSON(value)
			encoded = append(encoded, key)
		}
	}
	if len(encoded) > 0 {
		slices.Sort(encoded)
		f.metadata[keyEncoded] = joinNames(encoded)
	}
	return f.writeStandard(c)
}

// unusualFiles returns the names among a skill's files at which an import would stop:
// litter, and the folders of other skills.
// With a .gitignore among them that may be any.
func unusualFiles(files []skill.File) (names []string) {
	mayBeIgnored := slices.ContainsFunc(files, func(f skill.File) bool { return path.Base(f.Path) == ".gitignore" })
	for _, f := range files {
		if mayBeIgnored {
			names = append(names, f.Path)
		}
		for name := f.Path; name != "."; name = path.Dir(name) {
			if litter(path.Base(name)) != "" && !isWorkingFile(path.Base(name)) {
				names = append(names, name)
			}
		}
		if top, _, _ := strings.Cut(f.Path, "/"); isDocument(path.Base(f.Path)) && !isResourceFolder(top) {
			names = append(names, path.Dir(f.Path))
		}
	}
	return skill.Distinct(names)
}

// writeStandard writes the name, the description and Skillgraph's own keys as the Agent Skills format allows.
func (f fields) writeStandard(c *skill.Content) []byte {
	if c.UserOnly {
		delete(f.top, keyUserOnly)
		f.top[keyNoModel] = true // the spelling that harnesses obey
	}
	for _, key := range metadataKeys {
		if value, ok := f.top[key]; ok {
			f.metadata[key] = asText(value)
			delete(f.top, key)
		}
	}
	name := skill.FolderName(c.Name)
	description := skill.Shorten(c.Description, maxDescription)
	f.top[keyName], f.top[keyDescription] = name, description
	if name != c.Name {
		f.metadata[keyOriginalName] = c.Name
	}
	if description != c.Description {
		f.metadata[keyOriginalDescription] = c.Description
	}
	return f.write(c.Body)
}

// CheckFrontmatter reports whether a skill with these kept keys could be written and read back.
func CheckFrontmatter(frontmatter skill.JSON) error {
	if frontmatter == "" {
		return nil
	}
	d, err := Parse(Export(&skill.Content{Name: "x", Description: "x", Frontmatter: frontmatter}), "")
	if skill.Is(err, skill.TooLarge) {
		return skill.Errorf(skill.TooLarge,
			"the frontmatter nests too deeply, or is larger than the limit of 64 KiB once its values are quoted")
	}
	if err != nil || d.Frontmatter != frontmatter {
		return skill.Errorf(skill.Invalid,
			"the frontmatter must hold only keys that have no field of their own, each in its usual spelling")
	}
	return nil
}

// CheckExport reports whether a content's export could be read back.
func CheckExport(c *skill.Content) error {
	const surely = skill.MaxFrontmatterBytes / 16 // quoting cannot make so little too large
	if c.TextBytes()-len(c.Body) <= surely && len(c.Files) == 0 {
		return nil
	}
	header := *c
	header.Body = ""
	if len(Export(&header)) > skill.MaxFrontmatterBytes {
		return skill.Errorf(skill.TooLarge,
			"the frontmatter is larger than the limit of 64 KiB once its values are quoted")
	}
	return nil
}

// ownFields returns the kept keys, and those of Skillgraph's own that the kept ones do not already imply.
func ownFields(c *skill.Content) fields {
	f := fields{top: map[string]any{}, metadata: map[string]any{}}
	maps.Copy(f.top, c.Frontmatter.Object())
	if metadata, ok := f.top[keyMetadata].(map[string]any); ok {
		f.metadata = metadata
	} else if other, ok := f.top[keyMetadata]; ok {
		f.metadata[keyOriginalMetadata] = encodeJSON(other)
	}
	delete(f.top, keyMetadata)

	for _, key := range fieldKeys {
		if text := key.write(c); text != "" {
			f.top[key.name] = text
		}
	}
	if implied := skill.Distinct(impliedTools(f.top, f.metadata)); !slices.Equal(implied, c.ToolWhitelist) {
		f.top[keyToolWhitelist] = joinNames(c.ToolWhitelist)
		if unlisted := slices.DeleteFunc(implied,
			func(name string) bool { return slices.Contains(c.ToolWhitelist, name) }); len(unlisted) > 0 {
			f.metadata[keyUnlisted] = joinNames(unlisted)
		}
	}
	if c.UserOnly {
		f.top[keyUserOnly] = true
	}
	implied, given := f.top[keyUserInvocable].(bool)
	if !given {
		implied = c.UserOnly
	}
	if c.UserFacing != implied {
		f.top[keyUserFacing] = c.UserFacing
	}
	if strings.Contains(c.Body, "\r") {
		f.metadata[keyBodyForm] = bodyVerbatim
	} else if c.Body != tidyBody(c.Body) {
		f.metadata[keyBodyForm] = bodyUntrimmed
	}
	return f
}

func (f fields) write(body string) []byte {
	if len(f.metadata) > 0 {
		f.top[keyMetadata] = f.metadata
	}
	place := map[string]int{keyName: -2, keyDescription: -1, keyMetadata: 1}
	keys := slices.SortedFunc(maps.Keys(f.top), func(a, b string) int {
		return cmp.Or(place[a]-place[b], strings.Compare(a, b))
	})

	file := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(file)
	encoder.SetIndent(2)
	err := encoder.Encode(toMapping(f.top, keys))
	if err == nil {
		err = encoder.Close()
	}
	if err != nil {
		panic("skillmd: validated content cannot be written: " + err.Error())
	}
	file.WriteString("---\n")
	if f.metadata[keyBodyForm] == nil && body != "" {
		file.WriteString("\n")
	}
	file.WriteString(body)
	return file.Bytes()
}

// joinNames writes names with commas between them, or as JSON where that would not read back.
func joinNames(names []string) string {
	if text := strings.Join(names, ", "); slices.Equal(asNames(text), names) {
		return text
	}
	return encodeJSON(names)
}

func encodeJSON(value any) string {
	text, _ := skill.NewJSON(value) // it was decoded from JSON
	return cmp.Or(string(text), "null")
}
