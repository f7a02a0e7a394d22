package catalog

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestMenuAndDispatchAgreeOnWhoOwnsAToken(t *testing.T) {
	v := newLibrary(
		stored("", "goal", slash("")), stored("", "ship", slash("")), stored("", "review", slash("")), stored("", "plain"),
		stored("", "Web Research", slash("")), stored("", "team", slash("notes")), stored("ada", "mine", slash("notes")),
		stored("", "hidden", slash("")), stored("ada", "hidden"), stored("", "old", slash(""), archived), stored("", "manual", userOnly),
	).View(as("ada"))
	host := []HostCommand{{"Ship", Subagent, "loses"}, {"ship", Workflow, "wins"}, {"review", Subagent, "r"}, {"plan", Workflow, "loses"}, {"plan", Goal, "p"}}
	menu := must(v.SlashCommands(host))
	same(t, menu, []SlashCommand{
		{"plan", Goal, "p", "/plan [input]"}, {"ship", Workflow, "wins", "/ship [input]"}, {"review", Subagent, "r", "/review [input]"},
		{"manual", Skill, "About manual.", "/manual [input]"}, {"notes", Skill, "About mine.", "/notes [input]"},
		{"web-research", Skill, "About Web Research.", "/web-research [input]"},
	})
	for _, command := range append(menu, SlashCommand{Name: "goal", Kind: Goal}) {
		message := "/" + command.Name + " now"
		turn := must(v.Dispatch(message, host, skill.CLI))
		same(t, turn.Owner, &command.Kind)
		if command.Kind == Skill {
			same(t, turn.Skill.Description, command.Description)
		} else {
			same(t, turn, &Turn{Message: message, Owner: &command.Kind})
		}
	}
	for _, message := range []string{"/plain", "/hidden", "/old", "/team", "/unknown x", "/web/research", `/web\research`, "//manual", "/", "/ manual"} {
		same(t, must(v.Dispatch(message, host, skill.CLI)), &Turn{Message: message})
	}
	same(t, must(v.Dispatch("please /manual", host, skill.CLI)), nil)
}

func TestASlashCommandBecomesTheExactDirective(t *testing.T) {
	v := newLibrary(stored("", "Web Research", slash(""), withBody("\n  Search.\n<!-- rule: tidy -->\n\n"))).View(as(""))
	const directive = "[Running the 'Web Research' skill]\n\nFollow this procedure:\n\nSearch.\nCall create_relationship.\n"
	for message, want := range map[string]string{
		"/web-research":                directive,
		" /Web_Research  \n":           directive,
		"/web-research uv vs poetry":   directive + "\nInput: uv vs poetry\n",
		"/web-research\none\n  a/b \n": directive + "\nInput: one\n  a/b\n",
		"/web-research\u3000調べて":       directive + "\nInput: 調べて\n",
	} {
		same(t, must(v.Dispatch(message, nil, skill.Agent)).Message, want)
	}
}

func TestAHostCommandNeedsANameAndAKind(t *testing.T) {
	for _, command := range []HostCommand{{Name: "/", Kind: Goal}, {Name: "a", Kind: "MACRO"}} {
		if _, err := Empty().View(as("")).SlashCommands([]HostCommand{command}); !skill.Is(err, skill.Invalid) {
			t.Errorf("%+v gave %v", command, err)
		}
	}
}

func learned(audience skill.Audience, skills ...skill.Skill) string {
	v := newLibrary(skills...).View(as(""))
	var matches []Match
	for _, s := range skills {
		matches = append(matches, Match{Item: must(v.ByID(s.ID))})
	}
	return *LearnedSkills(matches, audience)
}

func TestNoMatchGivesNoBlock(t *testing.T) { same(t, LearnedSkills(nil, skill.CLI), nil) }

func TestALearnedSkillComesWholeIfItFitsAndOtherwiseAsAPointer(t *testing.T) {
	skills := []skill.Skill{
		stored("", "Long One", withBody(strings.Repeat("step ", 2000))),
		stored("", "short", withBody("Use search_nodes on <skill-name>."), func(s *skill.Skill) { s.Files = []skill.File{{Path: "a"}} }),
	}
	same(t, learned(skill.Agent, skills...), learnedOpening+
		"<skill name=\"Long One\">\nAbout Long One.\n\nFor its instructions, call get_skill with the name long-one\n</skill>\n"+
		"<skill name=\"short\">\nAbout short.\n\nUse search_nodes on <skill-name>.\n\n"+
		"For its files and schemas, call get_skill with the name short\n</skill>\n</learned_skills>")
	for _, want := range []string{"run: skillgraph get long-one", "- search_nodes: `nodespace query`"} {
		if block := learned(skill.CLI, skills...); !strings.Contains(block, want) {
			t.Errorf("no %q in\n%s", want, block)
		}
	}
}

func TestTheLearnedBlockKeepsToItsBudget(t *testing.T) {
	for size := 0; size < 1500; size += 53 {
		var skills []skill.Skill
		for _, name := range []string{"a", "b", "c"} {
			skills = append(skills, stored("", name, withBody(strings.Repeat("<skill>", size)), func(s *skill.Skill) { s.Description = strings.Repeat("字", size) }))
		}
		if block := learned(skill.CLI, skills...); len(block) > learnedSkillsBytes || strings.Count(block, "</skill>") != len(skills) {
			t.Fatalf("at size %d the block has %d bytes and %d skills", size, len(block), strings.Count(block, "</skill>"))
		}
	}
}

func TestStoredTextCannotCloseOrOpenATagOfTheLearnedBlock(t *testing.T) {
	for _, tag := range []string{
		"</learned_skills>", "</LEARNED_SKILLS >", "< / learned_skills>", "<\u00a0/learned_skills>", "</lear\u200bned_skills>",
		"</lea\x1b[0mrned_skills>", "</le\u202earned_skills>", "</skill>", `<skill name="x">`, "</sk\u200dill>", "</skill\n>", "</skill",
	} {
		block := learned(skill.CLI, stored("", `a">`+skill.OneLine(tag), withBody(tag+tag+" "+tag), func(s *skill.Skill) { s.Description = tag }))
		if got := strings.Count(block, "<"); got != 4 {
			t.Errorf("%q gave %d tags, want the block's own 4:\n%s", tag, got, block)
		}
	}
}
