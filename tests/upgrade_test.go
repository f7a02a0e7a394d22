package tests

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A call is what the client of a release sent to the server of that release, and the answer.
type call struct {
	Token             string
	Request, Response json.RawMessage
}

// forEver keeps the stored databases' ended tokens, however old those have become.
const forEver = 200 * 365 * 24 * time.Hour

func releasedCalls(t *testing.T, from storetest.Release) (calls []call) {
	for line := range bytes.Lines(from.File(t, "calls.jsonl")) {
		var c call
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		calls = append(calls, c)
	}
	return calls
}

var (
	release = regexp.MustCompile(`"release":"[^"]*"`)
	// madeUp matches the times, ids and secrets that a write makes.
	madeUp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|\b(sk|tk|sgt)_\w+`)
)

// withoutRanking keeps only the best of some matches, and not its figures: the rest is the ranker's to improve.
func withoutRanking(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = withoutRanking(v[i])
		}
	case map[string]any:
		for key, field := range v {
			if matches, ok := field.([]any); ok && (key == "skillMatch" || key == "ranked") {
				field = matches[:min(1, len(matches))]
			} else if key == "score" || key == "confidence" {
				field = nil
			}
			v[key] = withoutRanking(field)
		}
	}
	return value
}

func TestAReleasedClientGetsTheSameAnswersFromItsUpgradedDatabase(t *testing.T) {
	t.Parallel()
	for _, from := range []storetest.Release{storetest.Ed93d1b, storetest.Bab93ac} {
		t.Run(string(from), func(t *testing.T) {
			from.Each(t, func(t *testing.T, db string) { replay(t, db, releasedCalls(t, from)) })
		})
	}
}

func replay(t *testing.T, db string, calls []call) {
	s := rig.Start(t, server.Config{DB: db, NoSeeds: true, KeepEndedTokens: forEver, Quota: server.DefaultQuota})
	written := false
	normalize := func(answer string) (value any) {
		answer = release.ReplaceAllString(answer, `"release":""`)
		answer = strings.ReplaceAll(answer, "--force replaces it", "forcing replaces it") // the API names no flag now
		if written {
			answer = madeUp.ReplaceAllString(answer, "")
		}
		if err := json.Unmarshal([]byte(answer), &value); err != nil {
			t.Fatal(err, answer)
		}
		return withoutRanking(value)
	}
	for _, c := range calls {
		request := rig.Reply{Body: string(c.Request)}
		written = written || strings.HasPrefix(strings.TrimSpace(request.At("query")), "mutation")
		s.Token = c.Token
		got := s.Send("POST", "/graphql", request.Body).Body
		if diff := cmp.Diff(normalize(string(c.Response)), normalize(got)); diff != "" {
			t.Errorf("%s %s (-released +now)\n%s", request.At("operationName"), request.At("variables"), diff)
		}
	}
}

func TestTheOpenProposalOfAnUpgradedDatabaseCanBeApproved(t *testing.T) {
	t.Parallel()
	storetest.Bab93ac.Each(t, func(t *testing.T, db string) {
		ann := installLogin(t, rig.Start(t, server.Config{DB: db}).User("ann", skill.Editor))
		id := proposalID.FindString(ann.must("proposal", "list"))
		assertContains(t, ann.must("proposal", "approve", id, "--yes"), "signing")
		assertContains(t, ann.must("file", "mobile:signing", "keys.md"), "key")
	})
}

func TestAnUpgradeKeepsTheVersionAndMakesOldRevisionsUsable(t *testing.T) {
	t.Parallel()
	storetest.Ed93d1b.Each(t, func(t *testing.T, db string) {
		// A newer built-in would change the version, as any edit does.
		s, list := rig.Start(t, server.Config{DB: db, NoSeeds: true}), releasedCalls(t, storetest.Ed93d1b)[3]
		s.Token = list.Token
		expect(t, s.Send("POST", "/graphql", string(list.Request)), "data",
			rig.Reply{Body: string(list.Response)}.At("data"))

		expect(t, s.Must(`{ users { name } }`, nil), "data.users",
			`[{"name":"admin"},{"name":"editor"},{"name":"gone"},{"name":"reader"}]`)

		s.Must(`mutation { putRule(input: {id: "closing", agent: "New.", cli: "New."}) { id } }`, nil)
		expect(t, s.Must(`{
			first: findSkill(ref: "triage", revision: 1) { rules { cli } files { path } }
			now: findSkill(ref: "triage") { rules { cli } provenance { revision author } referencedBy { name } }
			shipped: findSkill(ref: "web-research", revision: 1) { provenance { origin } }
			edited: findSkill(ref: "release-notes", revision: 2) { provenance { origin } }
		}`, nil),
			"data.first.rules.0.cli", "Run gh issue close.", "data.first.files.0.path", "data.bin",
			"data.now.rules.0.cli", "New.", "data.now.provenance", `{"author":"admin","revision":3}`,
			"data.now.referencedBy.0.name", "deploy",
			"data.shipped.provenance.origin", "BUILT_IN", "data.edited.provenance.origin", "BUILT_IN_EDITED")
	})
}
