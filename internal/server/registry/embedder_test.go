package registry

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	garageSkill   = skill.Content{Name: "garage", Description: "Service a vehicle.", Body: "Change the oil."}
	accountsSkill = skill.Content{Name: "accounts", Description: "Send an invoice.", Body: "Add the tax."}
)

// withGarage returns an endpoint, and a session on a registry that has embedded one skill through it.
func withGarage(t *testing.T, location string) (*endpoint, *Session) {
	t.Helper()
	e := newEndpoint(t)
	s := e.serve(t, location, "toy")
	create(t, s, skill.Commons, garageSkill)
	awaitEmbedded(t, s, 1)
	return e, s
}

func TestWithoutAModelNothingSpeaksOfMeaning(t *testing.T) {
	s := local(t, storetest.SQLite(t))
	create(t, s, skill.Commons, garageSkill)
	same(t, matched(t, s, "garage"), "garage by ")
	same(t, s.Status().Embeddings, nil)
	same(t, s.registry.Health().Embeddings, nil)
}

func TestAParaphraseIsMatchedByMeaning(t *testing.T) {
	_, s := withGarage(t, storetest.SQLite(t))
	same(t, s.MatchedBy(), "")
	same(t, matched(t, s, "my automobile rattles"), "garage by words and meaning")
	same(t, matched(t, s, "what shall I cook?"), "by words and meaning")
	same(t, s.registry.Health().Embeddings, &EmbeddingStatus{Model: "toy", EndpointUp: true, Embedded: 1, Total: 1})
}

func TestAPrivateSkillIsMatchedAndCountedForItsOwnerAlone(t *testing.T) {
	_, s := withGarage(t, storetest.SQLite(t))
	ada, bob := signIn(t, s.registry, "ada", skill.Reader), signIn(t, s.registry, "bob", skill.Reader)
	create(t, ada, skill.Private, accountsSkill)
	awaitEmbedded(t, ada, 2)
	same(t, matched(t, ada, "bill"), "accounts by words and meaning")
	same(t, matched(t, bob, "bill"), "by words and meaning")
	same(t, must(bob.Renew()).Status().Embeddings.Total, 1)
	same(t, s.registry.Health().Embeddings.Embedded, 1)
}

func TestWithTheEndpointStoppedMatchesAndWritesGoOn(t *testing.T) {
	e, s := withGarage(t, storetest.SQLite(t))
	e.Close()
	same(t, matched(t, s, "service a vehicle"), "garage by words")
	create(t, s, skill.Commons, accountsSkill)
	same(t, matched(t, s, "send an invoice"), "accounts by words")
	settles(t, "the status says why", func() bool { return s.Status().Embeddings.Problem != nil })
	problem := "the embeddings endpoint did not answer; check --embeddings-url and the server's log"
	same(t, s.Status().Embeddings, &EmbeddingStatus{Model: "toy", Embedded: 1, Total: 2, Problem: &problem})
}

func TestOnlyTheFirstMatchWaitsForASilentEndpoint(t *testing.T) {
	e := newEndpoint(t)
	e.budget = 0
	s := e.serve(t, storetest.SQLite(t), "toy")
	create(t, s, skill.Commons, garageSkill)
	awaitEmbedded(t, s, 1)
	e.behave(behavior{hanging: true})
	same(t, matched(t, s, "garage"), "garage by words")
	for range 5 {
		same(t, matched(t, s, "garage afterwards"), "garage by words")
	}
	same(t, e.sent("afterwards"), 0)
}

func TestASilentEndpointDelaysNeitherStartNorWriteNorClose(t *testing.T) {
	e := newEndpoint(t)
	e.behave(behavior{hanging: true})
	s := e.serve(t, storetest.SQLite(t), "toy")
	settles(t, "the endpoint is asked", func() bool { return e.sent(embed.PingText) > 0 })
	create(t, s, skill.Commons, garageSkill)
	same(t, matched(t, s, "garage"), "garage by words")
	s.registry.Close()
}

func TestMeaningReturnsWithTheEndpoint(t *testing.T) {
	e, s := withGarage(t, storetest.SQLite(t))
	e.behave(behavior{failing: true})
	create(t, s, skill.Commons, accountsSkill)
	same(t, matched(t, s, "bill"), "by words")
	e.behave(behavior{})
	awaitEmbedded(t, s, 2)
	same(t, matched(t, s, "bill"), "accounts by words and meaning")
}

func TestSkillsThatFailedWhilePingsWorkedAreEmbeddedLater(t *testing.T) {
	e, s := withGarage(t, storetest.SQLite(t))
	e.behave(behavior{status: http.StatusInternalServerError})
	create(t, s, skill.Commons, accountsSkill)
	settles(t, "it is refused", func() bool { return s.Status().Embeddings.Refused == 1 })
	e.behave(behavior{})
	awaitEmbedded(t, s, 2)
}

func TestTheStatusSaysThatTheKeyIsWrong(t *testing.T) {
	e := newEndpoint(t)
	e.behave(behavior{pingStatus: http.StatusUnauthorized})
	s := e.serve(t, storetest.SQLite(t), "toy")
	settles(t, "the ping fails", func() bool { return s.Status().Embeddings.Problem != nil })
	same(t, *s.Status().Embeddings.Problem, "the embeddings endpoint answered 401 Unauthorized; check the key")
}

func TestARefusedTaskOrACallerWhoLeftCostsOthersNothing(t *testing.T) {
	_, s := withGarage(t, storetest.SQLite(t))
	same(t, matched(t, s, "garage poison"), "garage by words")
	gone, leave := context.WithCancel(t.Context())
	leave()
	must(s.Match(gone, catalog.MatchOptions{Task: "garage", First: 1}))
	same(t, matched(t, s, "automobile"), "garage by words and meaning")
}

func TestARefusedSkillBlocksNoOtherAndIsFoundByItsWords(t *testing.T) {
	location := storetest.SQLite(t)
	writer := local(t, location)
	create(t, writer, skill.Commons, sample("antidotes", "Name the poison."))
	const others = 2 * embed.BatchSize
	for i := range others {
		create(t, writer, skill.Commons, sample(fmt.Sprint("skill ", i), "A recipe."))
	}
	e := newEndpoint(t)
	s := e.serve(t, location, "toy")
	awaitEmbedded(t, s, others)
	create(t, s, skill.Commons, garageSkill)
	awaitEmbedded(t, s, others+1)
	same(t, matched(t, s, "antidotes"), "antidotes by words and meaning")
	same(t, must(s.Renew()).Status().Embeddings.Refused, 1)
}

func TestAReplicaAndARestartReuseTheVectors(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		_, first := withGarage(t, location)
		for range 2 { // beside the first, then after it
			e := newEndpoint(t)
			s := e.serve(t, location, "toy")
			awaitEmbedded(t, s, 1)
			same(t, e.sent(""), e.sent(embed.PingText))
			same(t, matched(t, s, "automobile"), "garage by words and meaning")
			first.registry.Close()
			s.registry.Close()
		}
	})
}

func TestAnotherModelGetsVectorsOfItsOwn(t *testing.T) {
	for _, name := range []string{"another name", "toy"} {
		location := storetest.SQLite(t)
		e, first := withGarage(t, location)
		first.registry.Close()
		e.behave(behavior{mirrored: true})
		s := e.serve(t, location, name)
		settles(t, "the paraphrase matches", func() bool {
			return matched(t, s, "automobile") == "garage by words and meaning"
		})
		same(t, e.sent("vehicle"), 2)
	}
}

func TestStoredVectorsGoWithTheTextsThatTheyWereMadeFrom(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		e, s := withGarage(t, location)
		stored := func(body string) bool {
			id := s.registry.options.Embeddings.ID("garage: Service a vehicle.\n" + body)
			return len(must(s.registry.replica.Store().Vectors(t.Context(), []string{id}))) == 1
		}
		same(t, stored(garageSkill.Body), true)
		id := idOf(s, "garage")
		must(s.update(t.Context(), id, nil, func(c *skill.Content) { c.ToolWhitelist = []string{"wrench"} }))
		awaitEmbedded(t, s, 1)
		same(t, e.sent("vehicle"), 1)

		must(s.update(t.Context(), id, nil, withBody("Check the brakes.")))
		settles(t, "the vector is replaced", func() bool {
			return stored("Check the brakes.") && !stored(garageSkill.Body)
		})
		must(s.remove(t.Context(), id, nil))
		settles(t, "the vector is deleted", func() bool { return !stored("Check the brakes.") })
	})
}
