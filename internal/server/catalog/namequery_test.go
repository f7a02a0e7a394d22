package catalog

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestATypedNameFindsWhatWasMeant(t *testing.T) {
	var skills []skill.Skill
	for _, name := range []string{
		"postgres-schema", "postgres-tuning", "postgresql", "csharp-tests", "C# Style", "c-sharp-async", "fsharp",
		"C++ Tips", "cpp-build", "c-memory", "dotnet-core", "kubernetes", "golang", "django", "r-plots", "redact",
		"react-a", "react-b", "react-c", "react-d", "react-e",
	} {
		skills = append(skills, stored("", name))
	}
	view := newLibrary(skills...).View(as(""))
	for typed, want := range map[string]string{
		"postgress": "/postgres-schema /postgres-tuning /postgresql",
		"C#":        "/c-sharp-async /C# Style /csharp-tests",
		"c# tests":  "/csharp-tests",
		"c++":       "/C++ Tips /cpp-build",
		".NET":      "/dotnet-core",
		"F#":        "/fsharp",
		"R":         "/r-plots",
		"go":        "/golang",
		"react":     "/react-a /react-b /react-c /react-d /react-e",
	} {
		found := must(view.Filtered(ListOptions{Filter: &skill.Filter{Name: typed}}))
		if got := ids(found); got != want {
			t.Errorf("%q finds %s, want %s", typed, got, want)
		}
	}
}
