package catalog

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestMenuAndDispatchAgreeOnWhoOwnsAToken(t *testing.T) {
	v := newLibrary(
		stored("", "goal", slash("")), stored("", "ship", slash("")), stored("", "review", slash("")), stored("",
			"plain"),
		stored("", "Web Research", slash("")), stored("", "team", slash("notes")), stored("ada", "mine",
			slash("notes")),
		stored("", "hidden", slash("")), stored("ada", "hidden"), stored("", "old", slash(""), archived), stored("",
			"manual", userOnly),
	).View(as("ada"))
	host := []HostCommand{
		{"Ship", Subagent, "loses"}, {"ship", Workflow, "wins"}, {"review", Subagent, "r"}, {"plan", Workflow, "loses"},
		{"plan", Goal, "p"},
	}
	menu := must(v.Chat().SlashCommands(host))
	same(t, menu, []SlashCommand{
		{"plan", Goal, "p", "/plan [input]"}, {"ship", Workflow, "wins", "/ship [input]"},
		{"review", Subagent, "r", "/review [input]"},
		{"manual", Skill, "About manual.", "/manual [input]"}, {"notes", Skill, "About mine.", "/notes [input]"},
		{"web-research", Skill, "About Web Research.", "/web-research [input]"},
	})
	for _, command := range append(menu, SlashCommand{Name: "goal", Kind: Goal}) {
		message := "/" + command.Name + " now"
		turn := must(v.Chat().Dispatch(message, host, skill.CLI))
		same(t, turn.Owner, &command.Kind)
		if command.Kind == Skill {
			same(t, turn.Skill.Description, command.Description)
		} else {
			same(t, turn, &Turn{Message: message, Owner: &command.Kind})
		}
	}
	for _, message := range []string{
		"/plain", "/hidden", "/old", "/team", "/unknown x", "/web/research", `/web\research`, "//manual", "/",
		"/ manual",
	} {
		same(t, must(v.Chat().Dispatch(message, host, skill.CLI)), &Turn{Message: message})
	}
	same(t, must(v.Chat().Dispatch("please /manual", host, skill.CLI)), nil)
}

func TestASlashCommandBecomesTheExactDirective(t *testing.T) {
	v := newLibrary(stored("", "Web Research", slash(""), withBody("\n  Search.\n<!-- rule: tidy -->\n\n"))).
		View(as(""))
	const directive = "[Running the 'Web Research' skill]\n\nFollow this procedure:\n\nSearch.\nCall create_relationship.\n"
	for message, want := range map[string]string{
		"/web-research":                directive,
		" /Web_Research  \n":           directive,
		"/web-research uv vs poetry":   directive + "\nInput: uv vs poetry\n",
		"/web-research\none\n  a/b \n": directive + "\nInput: one\n  a/b\n",
		"/web-research\u3000調べて":       directive + "\nInput: 調べて\n",
	} {
		same(t, must(v.Chat().Dispatch(message, nil, skill.Agent)).Message, want)
	}
}

func TestAHostCommandNeedsANameAndAKind(t *testing.T) {
	for _, command := range []HostCommand{{Name: "/", Kind: Goal}, {Name: "a", Kind: "MACRO"}} {
		if _, err := Empty().View(as("")).Chat().SlashCommands([]HostCommand{command}); !skill.Is(err, skill.Invalid) {
			t.Errorf("%+v gave %v", command, err)
		}
	}
}
