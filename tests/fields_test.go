package tests

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// These tests set every field of skill.Content by reflection.
// So they fail for a new one, until every conversion carries it.

func everyField(t *testing.T) *skill.Bundle {
	b := &skill.Bundle{}
	for field, value := range reflect.ValueOf(&b.Content).Elem().Fields() {
		switch value.Interface().(type) {
		case string:
			value.SetString(skill.Slug("some " + field.Name))
		case bool:
			value.SetBool(true)
		case []string:
			value.Set(reflect.ValueOf([]string{"some_" + field.Name, "another"}))
		case skill.JSON:
			value.SetString(`{"license":"MIT"}`)
		case []skill.File:
			b.Attach("scripts/run.sh", []byte("true"), true)
		default:
			t.Fatalf("give the field %s a value here", field.Name)
		}
	}
	return b
}

func expectContent(t *testing.T, after string, got, want skill.Content) {
	t.Helper()
	got.Normalize()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("after %s (-want +got)\n%s", after, diff)
	}
}

func fetchContent(t *testing.T, c rig.Caller, ref string) skill.Content {
	t.Helper()
	response, err := client.GetSkill(t.Context(), connect(t, c), nil, ref, false, string(skill.CLI))
	if err != nil {
		t.Fatal(err)
	}
	content := response.FindSkill.Content()
	return content
}

func TestEveryFieldCountsInAContentsID(t *testing.T) {
	t.Parallel()
	whole := everyField(t).Content
	for field := range reflect.TypeFor[skill.Content]().Fields() {
		without := whole
		reflect.ValueOf(&without).Elem().FieldByIndex(field.Index).SetZero()
		if without.Identify() == whole.Identify() {
			t.Errorf("%s does not count", field.Name)
		}
	}
}

func TestEveryFieldSurvivesSKILLmd(t *testing.T) {
	t.Parallel()
	want := everyField(t).Content
	want.Files = nil
	for name, write := range map[string]func(*skill.Content) []byte{
		"Format": skillmd.Format, "Export": skillmd.Export,
	} {
		document, err := skillmd.Parse(write(&want), "")
		if err != nil {
			t.Fatal(err)
		}
		expectContent(t, name, document.Content, want)
	}
}

func TestEveryFieldSurvivesImportTheDatabaseAndExport(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		want, from := everyField(t), rig.Start(t, server.Config{DB: db, NoSeeds: true})
		input := []client.ImportSkillInput{client.NewImportSkillInput(want)}
		if _, err := client.ImportSkills(t.Context(), connect(t, from.Caller), input, string(skill.Commons), nil, false,
			false, false, "", "", nil, nil); err != nil {
			t.Fatal(err)
		}
		expectContent(t, "importSkills", fetchContent(t, from.Caller, want.Name), want.Content)

		to, home := rig.Start(t, server.Config{NoSeeds: true}), t.TempDir()
		folder := filepath.Join(home, "exported")
		for _, args := range [][]string{{"export", folder, "--url", from.URL}, {"import", folder, "--url", to.URL}} {
			command := exec.Command(rig.Binary(t), args...)
			command.Env = []string{"HOME=" + home, rig.PatientProgram}
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v: %s", args[0], err, out)
			}
		}
		expectContent(t, "export and import", fetchContent(t, to.Caller, want.Name), want.Content)
	})
}

func TestEveryFieldButFilesAndFrontmatterCanBeCreatedUpdatedAndCleared(t *testing.T) {
	t.Parallel()
	want, s := everyField(t).Content, rig.Start(t, server.Config{})
	want.Files, want.Frontmatter = nil, ""
	var input rig.Vars
	if data, err := json.Marshal(want); err != nil || json.Unmarshal(data, &input) != nil {
		t.Fatal(err)
	}
	id := s.Must(`mutation($in: CreateSkillInput!) { createSkill(input: $in) { skill { id } } }`,
		rig.Vars{"in": input}).At("data.createSkill.skill.id")
	expectContent(t, "createSkill", fetchContent(t, s.Caller, id), want)

	const update = `mutation($id: ID!, $in: UpdateSkillInput!) { updateSkill(id: $id, input: $in) { version } }`
	cleared := rig.Vars{}
	for name := range input {
		cleared[name] = nil
	}
	maps.Copy(cleared, rig.Vars{"name": "n", "description": "d", "body": ""})
	s.Must(update, rig.Vars{"id": id, "in": cleared})
	expectContent(t, "clearing", fetchContent(t, s.Caller, id), skill.Content{Name: "n", Description: "d"})
	s.Must(update, rig.Vars{"id": id, "in": input})
	expectContent(t, "updateSkill", fetchContent(t, s.Caller, id), want)
}
