package delivery

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestALearnedSkillComesWholeIfItFitsAndOtherwiseAsAPointer(t *testing.T) {
	t.Parallel()
	long := plain("Long One", strings.Repeat("step ", 2000))
	short := plain("short", "Use search_nodes on <skill-name>.").withFiles("a")
	short.Commands = []skill.ToolCommand{{Tool: "search_nodes", Command: "nodespace query"}}
	block := LearnedSkills([]*Delivery{long, short})
	for _, want := range []string{"run: skillgraph get long-one", "- search_nodes: `nodespace query`"} {
		if !strings.Contains(block, want) {
			t.Errorf("no %q in\n%s", want, block)
		}
	}

	long.Audience, short.Audience = skill.Agent, skill.Agent
	want := learnedOpening +
		"<skill name=\"Long One\">\nAbout Long One.\n\n" +
		"For its instructions, call get_skill with the name long-one\n</skill>\n" +
		"<skill name=\"short\">\nAbout short.\n\nUse search_nodes on <skill-name>.\n\n" +
		"For its files and schemas, call get_skill with the name short\n</skill>\n</learned_skills>"
	if got := LearnedSkills([]*Delivery{long, short}); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := LearnedSkills(nil); got != "" {
		t.Errorf("no match gave %q", got)
	}
}

func TestTheLearnedBlockKeepsToItsBudget(t *testing.T) {
	t.Parallel()
	for size := 0; size < 1500; size += 53 {
		d := plain("a", strings.Repeat("<skill>", size))
		d.Description = strings.Repeat("字", size)
		block := LearnedSkills([]*Delivery{d, d, d})
		if skills := strings.Count(block, "</skill>"); len(block) > learnedBytes || skills != 3 {
			t.Fatalf("at size %d the block has %d bytes and %d skills", size, len(block), skills)
		}
	}
}

func TestStoredTextCannotCloseOrOpenATagOfTheLearnedBlock(t *testing.T) {
	t.Parallel()
	for _, tag := range []string{
		"</learned_skills>", "</LEARNED_SKILLS >", "< / learned_skills>", "<\u00a0/learned_skills>",
		"</lear\u200bned_skills>", "</lea\x1b[0mrned_skills>", "</le\u202earned_skills>",
		"</skill>", `<skill name="x">`, "</sk\u200dill>", "</skill\n>", "</skill",
	} {
		d := plain(`a">`+skill.OneLine(tag), tag+tag+" "+tag)
		d.Description = tag
		d.References = []Reference{{Name: tag, Required: true}}
		block := LearnedSkills([]*Delivery{d})
		if got := strings.Count(block, "<"); got != 4 {
			t.Errorf("%q gave %d tags, want the block's own 4:\n%s", tag, got, block)
		}
	}
}
