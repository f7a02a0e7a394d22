package importer

import (
	"fmt"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const repository = "https://git.example.com/team/skills"

func readAt(name, path, body string) *candidate {
	c := &candidate{Document: &skillmd.Document{}}
	c.Name, c.Body = name, body
	c.from = &skill.Sourced{Source: skill.Source{URL: repository, Dir: "ops"}, Path: path}
	return c
}

func storedAt(name, url, path string) client.Summary {
	s := client.Summary{Id: name, Name: name, Slug: name}
	s.Provenance.Source = &client.Source{Url: url, Path: path}
	return s
}

func TestAPlanComparesASourceWithWhatItBroughtBefore(t *testing.T) {
	const steps = "Build the image.\nPush the image.\nRoll it out.\n"
	deploy := storedAt("deploy", repository, "ops/deploy")
	for _, test := range []struct {
		name    string
		read    []*candidate
		stored  client.Summary
		options reading
		want    []string
	}{
		{name: "the same skill", read: []*candidate{readAt("deploy", "ops/deploy", "")}, stored: deploy,
			want: []string{"send deploy"}},
		{name: "a skill that is gone", stored: deploy, want: []string{"left deploy"}},
		{name: "a skill whose file was refused", stored: deploy,
			options: reading{unread: map[string]bool{"ops/deploy": true}}},
		{name: "a skill from another folder", stored: storedAt("lint", repository, "dev/lint")},
		{
			name:   "a skill from another repository",
			stored: storedAt("deploy", "https://git.example.com/other", "ops/deploy"),
		},
		{name: "a new name in the old folder", read: []*candidate{readAt("ship", "ops/deploy", "")}, stored: deploy,
			want: []string{"send ship for deploy"}},
		{name: "a new name and folder with the old text", stored: deploy,
			read: []*candidate{readAt("other", "ops/other", "Else."), readAt("ship", "ops/ship", steps)},
			want: []string{"send other", "send ship for deploy"}},
		{name: "a new name, folder and text", read: []*candidate{readAt("ship", "ops/ship", "Else.")}, stored: deploy,
			want: []string{"send ship", "left deploy"}},
		{name: "a namesake in another folder", read: []*candidate{readAt("lint", "ops/lint", "")},
			stored: storedAt("lint", repository, "dev/lint"), want: []string{"refuse lint"}},
		{name: "a namesake, forced", read: []*candidate{readAt("lint", "ops/lint", "")},
			stored: storedAt("lint", repository, "dev/lint"), options: reading{force: true},
			want: []string{"send lint"}},
		{name: "a skill that moved here", read: []*candidate{readAt("lint", "ops/lint", "")},
			stored: storedAt("lint", repository, "gone/lint"), want: []string{"send lint"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := test.options
			r.sources = []skill.Source{{URL: repository, Dir: "ops"}}
			r.holdsSkill = func(folder string) bool { return folder == "dev/lint" }
			p := newPlan(r, test.read, []client.Summary{test.stored})
			p.pairByText(map[string]string{"deploy": steps})
			if got := describe(p); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func describe(p *plan) (steps []string) {
	for _, c := range p.send {
		step := "send " + c.Name
		if c.replaces != "" {
			step = fmt.Sprintf("%s for %s", step, c.replaces)
		}
		steps = append(steps, step)
	}
	for _, r := range p.refused {
		steps = append(steps, "refuse "+r.name)
	}
	for _, s := range p.left {
		steps = append(steps, "left "+s.Name)
	}
	return steps
}
