package search

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func prompt(text string) Query { return Query{Task: text, Typed: true, TypedFloor: true} }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestARequestIsWhatThePersonAsksFor(t *testing.T) {
	for task, want := range map[string]string{
		"Do not deploy": "",
		"check the logs, but do not deploy to production":    "check the logs, but",
		"Don’t deploy v1.2 yet, just check the logs":         "just check the logs",
		"dont deploy just check the logs":                    "just check the logs",
		"check the logs. NEVER restart the database":         "check the logs.",
		"don't deploy, migrate or restart. check the logs":   "check the logs",
		"don't deploy, check the logs":                       "check the logs",
		"check the logs without deploying":                   "check the logs",
		"check the logs (no need to deploy) and report":      "check the logs ( and report",
		"I don't want you to deploy - check the logs":        "I check the logs",
		"check the logs; avoid a deploy":                     "check the logs;",
		"please do not deploy until the logs are clean":      "please until the logs are clean",
		"<system-reminder>\nrotate\n</system-reminder>\nfix": "fix",
		"fix <ide_selection file='a'>rotate</ide_selection>": "fix",
		"<task-notification>rotate, cut short":               "",
		"[Image #1] fix [Pasted text #2 +9 lines]":           "fix",
		"Stop hook feedback:\nrotate the keys":               "",

		"<task-notification>x</task-notification>\nFull transcript available at: /tmp/rotate\nfix": "fix",
		"# Context from my IDE setup:\n## Open tabs: rotate.go\n## My request for Codex:\nfix":     "fix",
	} {
		if got := oneLine(Request(task)); got != want {
			t.Errorf("%q asks for %q, want %q", task, got, want)
		}
	}
	for _, task := range []string{
		"the tests don't pass", "don't forget to deploy", "I don't know how to deploy", "why don't we deploy",
		"deploy without downtime", "avoid vendor lock-in", "the job never finishes", "<task>deploy</task>",
		"what is a <system-reminder> tag", "style <my-button>Save</my-button> and [this]",
	} {
		if got := Request(task); got != task {
			t.Errorf("%q became %q", task, got)
		}
	}
}

func TestADescriptionsDisclaimerIsReadAsNotFor(t *testing.T) {
	for _, c := range []struct{ text, description, notFor string }{
		{"Tune SQL. Do not use for backups. Reads plans.", "Tune SQL. Reads plans.", "backups."},
		{"Tune SQL. DO NOT USE FOR: backups (e.g. dumps), keys USE FOR: plans", "Tune SQL. USE FOR: plans",
			"backups (e.g. dumps), keys"},
		{"Tune SQL (not for backups) and plans", "Tune SQL () and plans", "backups"},
		{"Tune SQL. Don’t use this skill when backing\nup data.", "Tune SQL.", "backing up data."},
		{"Never trigger on backups; use it for plans", "; use it for plans", "backups"},
		{"Tune SQL. It should not be used for backups.", "Tune SQL. It", "backups."},
		{"Tune SQL. Does not cover backups.", "Tune SQL.", "backups."},
		{"Tune SQL. For backups, see db-backup. For keys, use vault instead.", "Tune SQL.", "backups keys"},
		{"For PDFs, use pdfplumber. Use for invoices, see below.", "", ""},
		{"Never use var. Finds not-for-profit grants, and why tests do not pass.", "", ""},
	} {
		if c.notFor == "" {
			c.description = c.text
		}
		d := DocumentOf(&skill.Content{Description: c.text})
		if oneLine(d.Description) != c.description || oneLine(d.NotFor) != c.notFor {
			t.Errorf("%q has the description %q and not_for %q", c.text, d.Description, d.NotFor)
		}
	}
}

func TestWhatASkillDisclaimsDoesNotFindIt(t *testing.T) {
	x := indexOf(new(doc(DocumentOf(&skill.Content{
		Name: "slow-queries", Description: "Tune slow SQL queries. Do not use for database backups.",
		Body: "## When NOT to use\n- Kubernetes upgrades\n## Steps\nRun vacuum.",
	}))))
	expect(t, x, prompt("tune this slow SQL query"), "slow-queries")
	expect(t, x, Query{Task: "vacuum"}, "slow-queries")
	expect(t, x, Query{Task: "set up database backups"})
	expect(t, x, Query{Task: "kubernetes"})
}

func TestASkillNamedAfterWhatIsForbiddenIsLowered(t *testing.T) {
	x := indexOf(&doc{Name: "deploy-prod", Description: "Deploy the payment service to production."},
		&doc{Name: "inspect-logs", Description: "Inspect service logs for errors."})
	expect(t, x, prompt("do not deploy"))
	expect(t, x, Query{Task: "do not deploy"})
	const task = "inspect the payment service logs in production, but do not deploy"
	expect(t, x, Query{Task: task, Typed: true, Floor: DefaultFloor}, "inspect-logs")
	checkExplanation(t, expect(t, x, Query{Task: task}, "inspect-logs", "deploy-prod")[1])
	expect(t, x, prompt("deploy to production, but don't deploy twice"), "deploy-prod")
}

func TestOneEverydayWordIsNoFirmSuggestion(t *testing.T) {
	x := indexOf(&doc{Name: "launch", Description: "Plan a product launch and its announcement. Launch well."},
		&doc{Name: "terraform", Description: "Write Terraform modules."})
	for _, c := range []struct {
		task, skill string
		firm        bool
	}{
		{"launch", "launch", false},
		{"launch the dev server", "launch", false},
		{"plan the product launch announcement", "launch", true},
		{"terraform", "terraform", true},
	} {
		if hit := expect(t, x, prompt(c.task), c.skill)[0]; (hit.Confidence >= DefaultFloor) != c.firm {
			t.Errorf("%q has the confidence %v", c.task, hit.Confidence)
		}
	}
	expect(t, x, Query{Task: "launch", Floor: DefaultFloor}, "launch")
}

func TestAPromptMustMentionAWordThatASkillRequires(t *testing.T) {
	x := indexOf(&doc{
		Name: "retiring-skills", Description: "Delete a skill that is unused or duplicated.",
		OnlyIfMentioned: "skill, playbook", Examples: []string{"shelve the duplicated howto"},
	})
	expect(t, x, prompt("delete the unused duplicated imports"))
	expect(t, x, prompt("delete the unused duplicated playbooks"), "retiring-skills")
	expect(t, x, prompt("shelve the duplicated howto"), "retiring-skills")
	expect(t, x, Query{Task: "delete what is unused"}, "retiring-skills")
}
