package skill

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// MaxReferences is the most references of one kind that are read from a content.
const MaxReferences = 500

// Reference is a name by which a content refers to a skill, tool, rule or schema. Nothing need have that name.
type Reference struct {
	Kind Kind
	// Name is as the author wrote it.
	Name     string
	Required bool
	// Tentative marks what may as well be a package, a folder or a word. It counts only while a skill has the name.
	Tentative bool
}

// Keys returns what the reference's target may be known by, in the order to try.
// A skill may have the whole name "ce:review"; otherwise that means the skill "review".
func (r Reference) Keys() []string {
	if r.Kind != KindSkill {
		return []string{r.Name}
	}
	if ref := ParseRef(r.Name); ref.Qualified {
		return Distinct([]string{Slug(r.Name), Slug(ref.Name)})
	}
	return []string{Slug(r.Name)}
}

// Collection returns the name before the colon of COLLECTION:NAME, as a slug; it is empty for a plain name.
func (r Reference) Collection() string { return Slug(ParseRef(r.Name).Collection) }

// Declared returns the references that the author stated: in the frontmatter, by a rule's marker or by a path.
func (c *Content) Declared() []Reference {
	found := referenceSet{own: c.Slug(), declaredOnly: true}
	found.read(c)
	declared := found.list
	for kind, names := range map[Kind][]string{
		KindTool: c.ListedTools(), KindRule: RuleIDs(c.Body), KindSchema: c.AppliesTo,
	} {
		names = slices.DeleteFunc(Distinct(names), func(name string) bool { return !IsIdentifier(name) })
		for _, name := range names[:min(len(names), MaxReferences)] {
			declared = append(declared, Reference{Kind: kind, Name: name, Required: true})
		}
	}
	return declared
}

// SkillReferences returns the other skills that the content and its rules refer to, each once, in order of appearance.
// Servers store the result, so a change to it must raise catalog.AnalysisFormat.
func (c *Content) SkillReferences(rules []Rule) []Reference {
	found := referenceSet{own: c.Slug()}
	found.read(c)
	for _, rule := range rules {
		found.readText(rule.CLI)
		found.readText(rule.Agent)
	}
	return found.list
}

// A referenceSet gathers references to skills. Of several to one name it keeps the strongest claim.
type referenceSet struct {
	own          string
	declaredOnly bool
	list         []Reference
	bySlug       map[string]int
	// explained has the folders whose names in a path are not those of skills.
	explained map[string]bool
	// skillWords counts the places at which a quoted name was looked for, which is slow.
	skillWords int
}

func (s *referenceSet) read(c *Content) {
	frontmatter := c.Frontmatter.Object()
	if layout, recorded := c.Layout(); recorded {
		s.readLayout(layout, c.Files)
	}
	s.readKeys(frontmatter)
	if metadata, ok := frontmatter["metadata"].(map[string]any); ok {
		s.readKeys(metadata)
	}
	s.readText(c.Description)
	s.readText(c.NotFor)
	s.readText(c.Body)
}

// readLayout takes an import's word for which folders are skills, and which are not.
func (s *referenceSet) readLayout(layout Layout, files []File) {
	s.explained = map[string]bool{}
	for _, folder := range slices.Sorted(maps.Keys(layout.Skills)) {
		s.add(Reference{Name: layout.Skills[folder], Required: true})
		s.explained[path.Base(folder)] = true
	}
	for _, f := range files {
		if levels, rest := SplitUp(layout.Place(f.Path)); levels == 1 {
			folder, _, _ := strings.Cut(rest, "/")
			s.explained[folder] = true
		}
	}
	s.explained[path.Base(layout.Home)] = true
}

// addFolder adds a reference by a path.
func (s *referenceSet) addFolder(name string, tentative bool) {
	if !s.explained[name] {
		s.add(Reference{Name: name, Required: true, Tentative: tentative})
	}
}

func (s *referenceSet) full() bool { return len(s.list) >= MaxReferences }

func (s *referenceSet) add(r Reference) {
	if len(r.Name) > MaxNameLength || !isLine(r.Name) {
		return
	}
	slug := Slug(r.Name)
	at, known := s.bySlug[slug]
	switch {
	case known:
		old := &s.list[at]
		old.Required = old.Required || r.Required
		old.Tentative = old.Tentative && r.Tentative
	case slug != "" && slug != s.own && !s.full():
		if s.bySlug == nil {
			s.bySlug = map[string]int{}
		}
		s.bySlug[slug] = len(s.list)
		r.Kind = KindSkill
		r.Name = strings.Clone(r.Name) // a clone, so that the text can be freed
		s.list = append(s.list, r)
	}
}

var (
	keySeparators = strings.NewReplacer("-", "", "_", "", " ", "")
	// skillLike matches a name as skills usually have them, with or without its collection.
	skillLike = lazy.Regexp(`^(?:[\pL\pN-]+:)?[\pL\pN]+(?:[-_][\pL\pN]+)*$`)
	// programs are what the same keys most often name instead of a skill.
	programs = wordSet(`bash bun cargo curl deno docker ffmpeg gh git go java jq kubectl make node nodejs npm npx numpy pandas
		pandoc pillow pip pnpm python python3 pyyaml requests ruby rust scipy sh terraform uv wget yarn`)
)

func (s *referenceSet) readKeys(object map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch keySeparators.Replace(strings.ToLower(key)) {
		case "requires", "dependencies", "dependson":
			s.readRequired(object[key])
		case "relatedskills":
			for _, name := range listedNames(object[key]) {
				s.add(Reference{Name: name})
			}
		}
	}
}

// readRequired reads a key that real files also use for packages and programs.
func (s *referenceSet) readRequired(value any) {
	if groups := objectIn(value); groups != nil { // as in {bins: [jq], skills: [pdf]}
		for _, name := range listedNames(groups["skills"]) {
			s.add(Reference{Name: name, Required: true})
		}
		return
	}
	names := listedNames(value)
	isPackage := func(name string) bool { return !skillLike().MatchString(name) || programs[strings.ToLower(name)] }
	amongPackages := slices.ContainsFunc(names, isPackage)
	for _, name := range names {
		oneWord := !strings.ContainsAny(name, "-:")
		s.add(Reference{Name: name, Required: true, Tentative: isPackage(name) || amongPackages && oneWord})
	}
}

// listedNames reads text with commas between names, or a list of names or of objects that have one.
func listedNames(value any) (names []string) {
	switch v := value.(type) {
	case string:
		if list, ok := JSON(v).Value().([]any); ok {
			return listedNames(list)
		}
		return Distinct(strings.FieldsFunc(v, func(r rune) bool { return r == ',' || r == '\n' }))
	case []any:
		for _, item := range v {
			names = append(names, listedNames(item)...)
		}
	case map[string]any:
		return append(listedNames(v["name"]), listedNames(v["skill"])...)
	}
	return names
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
