package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type skillRow struct {
	Name string `json:"name"`
	File string `json:"file"`
	// dir is where it was read.
	dir string
}

type request struct {
	Query    string   `json:"query"`
	Relevant []string `json:"relevant"`
}

// skills reads the folders that match REPOSITORY:PATTERN.
// Of those with one name it takes the first that can be imported.
func (m maker) skills(sources ...string) (rows []skillRow, _ error) {
	taken := map[string]bool{}
	for _, source := range sources {
		repository, pattern, _ := strings.Cut(source, ":")
		files, err := m.glob(repository, pattern+"/"+skill.DocumentName)
		if err != nil {
			return nil, err
		}
		for _, path := range files {
			data, _ := os.ReadFile(path) // Parse refuses an empty one
			name := filepath.Base(filepath.Dir(path))
			if _, err := skillmd.Parse(data, name); err == nil && !taken[skill.Slug(name)] {
				rows = append(rows, skillRow{name, string(data), filepath.Dir(path)})
				taken[skill.Slug(name)] = true
			}
		}
	}
	return rows, nil
}

// typedLibraries has the sources of the libraries for the prompts in testdata. A pattern may have one {a,b} list.
var typedLibraries = map[string][]string{
	"general":   {"anthropics/skills:skills/*", "obra/superpowers:skills/*"},
	"other":     {"openai/skills:skills/.*/*"},
	"marketing": {"coreyhaines31/marketingskills:skills/*"},
	"product": {
		"phuryn/pm-skills:pm-{execution,product-discovery,market-research,data-analytics,toolkit}/skills/*",
	},
	"platform": {
		"wshobson/agents:plugins/{cicd-automation,cloud-infrastructure,kubernetes-operations,observability-monitoring," +
			"data-engineering,incident-response,developer-essentials,payment-processing}/skills/*",
	},
	"office": {
		"anthropics/knowledge-work-plugins:{customer-support,finance,human-resources,legal,operations}/skills/*",
	},
	// This is every plugin but building-secure-contracts and trailmark, which would make it too large.
	"security": {"trailofbits/skills:plugins/{[^bt]*,burpsuite-*,testing-*}/skills/*"},
}

// typed writes the libraries of the prompts in testdata.
func (m maker) typed() error {
	for name, sources := range typedLibraries {
		rows, err := m.skills(expanded(sources)...)
		if err != nil {
			return err
		}
		if err := write(m, name+"-library.jsonl.gz", rows); err != nil {
			return err
		}
	}
	return nil
}

func expanded(patterns []string) (all []string) {
	for _, pattern := range patterns {
		before, rest, _ := strings.Cut(pattern, "{")
		list, after, _ := strings.Cut(rest, "}")
		for item := range strings.SplitSeq(list, ",") {
			all = append(all, before+item+after)
		}
	}
	return all
}

// brief writes MetaTool's tools as one-sentence skills, its requests for them, and those that need none.
func (m maker) brief() error {
	found, err := m.glob("HowieHwong/MetaTool", "dataset")
	if err != nil {
		return err
	}
	var tools map[string]string
	var judged []struct{ Query, Label string }
	if err := errors.Join(readJSON(found[0]+"/plugin_des.json", &tools),
		readJSON(found[0]+"/tmp_dataset/Task1.json", &judged)); err != nil {
		return err
	}
	data, err := os.ReadFile(found[0] + "/data/all_clean_data.csv")
	if err != nil {
		return err
	}
	table, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return err
	}
	var library []skillRow
	var asked, offTopic []request
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		library = append(library, skillRow{
			Name: name, File: fmt.Sprintf("---\nname: %q\ndescription: %[2]q\n---\n%[2]s\n", name, tools[name]),
		})
	}
	for _, row := range table[1:] {
		asked = append(asked, request{row[0], row[1:2]})
	}
	for _, j := range judged {
		if j.Label == "negative" {
			offTopic = append(offTopic, request{j.Query, []string{}})
		}
	}
	return errors.Join(write(m, "brief-library.jsonl.gz", library), write(m, "brief.jsonl", sample(m, asked, 2000)),
		write(m, "offtopic.jsonl", sample(m, offTopic, 250)))
}

// library writes 4,000 skills, with SkillsBench's tasks and the marketplace's prompts for them.
func (m maker) library() error {
	const bench, size = "UCSB-NLP-Chang/Skill-Usage", 4000
	all, err := m.skills(bench+":tasks/*/environment/skills/*", "github/awesome-copilot:skills/*",
		"aiskillstore/marketplace:skills/*/*")
	if err != nil {
		return err
	}
	all = all[:min(size, len(all))]
	statements, err := m.glob(bench, "tasks/*/instruction.md")
	if err != nil {
		log.Print(err) // only one benchmark needs them
	}
	var tasks, prompts []request
	for _, path := range statements {
		text, _ := os.ReadFile(path) // it was just found
		folders, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "environment", "skills", "*"))
		task := request{Query: string(text)}
		for _, folder := range folders {
			task.Relevant = append(task.Relevant, filepath.Base(folder))
		}
		if task.Relevant != nil {
			tasks = append(tasks, task)
		}
	}
	for _, s := range all {
		prompts = append(prompts, promptsOf(s)...)
	}
	return errors.Join(write(m, "library.jsonl.gz", all), write(m, "tasks.jsonl", tasks),
		write(m, "prompts.jsonl", sample(m, prompts, 1500)))
}

// promptsOf returns those in the marketplace's report on a skill that do not name it.
func promptsOf(s skillRow) (prompts []request) {
	var report struct {
		Content struct {
			Templates []struct{ Prompt string } `json:"prompt_templates"`
		}
	}
	_ = readJSON(filepath.Join(s.dir, "skill-report.json"), &report) // skills from elsewhere have none
	for _, t := range report.Content.Templates {
		if !strings.Contains(skill.Slug(t.Prompt), skill.Slug(s.Name)) {
			prompts = append(prompts, request{t.Prompt, []string{s.Name}})
		}
	}
	return prompts
}
