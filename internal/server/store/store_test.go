package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, location string) *Store {
	t.Helper()
	s, err := Open(t.Context(), location)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func write(t testing.TB, s *Store, fn func(*Tx) error) skill.Mark {
	t.Helper()
	mark, err := s.Write(t.Context(), "ada", fn)
	check(t, err)
	return mark
}

func read[T any](t testing.TB, s *Store, fn func(*Reader) (T, error)) (value T) {
	t.Helper()
	check(t, s.Read(t.Context(), func(r *Reader) (err error) {
		value, err = fn(r)
		return err
	}))
	return value
}

// since returns all the deltas after a mark as one.
func since(t testing.TB, s *Store, mark skill.Mark) skill.Delta {
	t.Helper()
	return read(t, s, func(r *Reader) (all skill.Delta, _ error) {
		all.Mark = mark
		err := r.Since(mark, 1, func(delta skill.Delta) {
			if all.Whole {
				all.Skills = append(all.Skills, delta.Skills...)
			} else {
				all = delta
			}
		})
		return all, err
	})
}

func named(name string) *skill.Skill {
	return &skill.Skill{
		Revision: skill.Revision{
			Content: skill.Content{Name: name, Description: "d", Body: "b"}, Origin: skill.UserWritten,
		},
	}
}

func save(tx *Tx, s *skill.Skill, action skill.Action) error {
	s.ContentID = s.Identify()
	if err := tx.PutContent(s.ContentID, &s.Content, nil); err != nil {
		return err
	}
	return tx.Publish(s, Publication{Action: action})
}

// populate writes one of everything, and returns what a reader should then see.
func populate(t testing.TB, s *Store) (skill.Delta, skill.Bundle) {
	t.Helper()
	bundle := skill.Bundle{Content: skill.Content{
		Name: "Résumé 技能", Description: "d", NotFor: "n", Body: "body\r\n", ToolWhitelist: []string{"b", "a"},
		UserFacing: true, UserOnly: true, Slash: "cv", AppliesTo: []string{"spec"}, Frontmatter: `{"a":"<b>","v":1.10}`,
	}}
	bundle.Attach("bin/run", []byte{0, 1, 0xff}, true)
	bundle.Attach("empty", nil, false)
	want := skill.Delta{
		Whole: true, TokensChanged: true, ProposalsChanged: true,
		Skills: []skill.Skill{{Location: skill.Location{Owner: "ada"}, Seed: "s", Imported: bundle.Identify(),
			Revision: skill.Revision{
				Content: bundle.Content, Origin: skill.UserWritten,
				Rules: []skill.Rule{{ID: "q", CLI: "old"}, {ID: "r", Agent: "a", CLI: "c"}},
			}}},
		Definitions: skill.Definitions{
			Tools: []skill.Tool{
				{Name: "t", Description: "d", ParameterSchema: `{"type":"object"}`, Handler: "h", CLICommand: "c"},
			},
			Rules:   []skill.Rule{{ID: "r", Agent: "a", CLI: "c"}},
			Schemas: []skill.EntitySchema{{Name: "spec", Description: "d", Definition: `{}`}},
		},
	}
	want.Mark = write(t, s, func(tx *Tx) error {
		token := skill.Token{
			User: "ada", Role: skill.Admin, Hash: "h", CreatedAt: tx.Now(), ExpiresAt: new(tx.Now().Add(time.Hour)),
		}
		return errors.Join(
			tx.PutContent(bundle.Identify(), &bundle.Content, bundle.Blobs), save(tx, &want.Skills[0], skill.Created),
			save(tx, &want.Skills[0], skill.Updated),
			tx.Definitions.SaveTool(&want.Tools[0], skill.Created), tx.Definitions.SaveRule(&want.Rules[0],
				skill.Created),
			tx.Definitions.SaveSchema(&want.Schemas[0], skill.Created), tx.Accounts.CreateToken(&token),
			tx.Definitions.SaveSeed("k", Seed{3, "f"}),
		)
	})
	want.Registry = read(t, s, (*Reader).identity)
	return want, bundle
}

func checkPopulated(t *testing.T, s *Store, want skill.Delta, bundle skill.Bundle) {
	t.Helper()
	if diff := cmp.Diff(want, since(t, s, skill.Mark{}), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	tokens := read(t, s, func(r *Reader) (skill.TokenDelta, error) { return r.TokensSince(skill.Mark{}) }).Tokens
	if len(tokens) != 1 || tokens[0].Hash != "h" || tokens[0].ExpiresAt.Sub(tokens[0].CreatedAt) != time.Hour {
		t.Errorf("tokens: %+v", tokens)
	}
	revisions := read(t, s, func(r *Reader) ([]skill.Revision, error) { return r.Revisions(&want.Skills[0], 9, 9) })
	if len(revisions) != 2 || revisions[1].Action != skill.Created || !cmp.Equal(revisions[1].Content, bundle.Content) {
		t.Errorf("revisions: %+v", revisions)
	}
	for digest, data := range bundle.Blobs {
		if got := read(t, s,
			func(r *Reader) ([]byte, error) {
				return r.Blob(skill.File{Digest: digest})
			}); string(got) != string(data) {
			t.Errorf("blob %s is %q", digest, got)
		}
	}
	if generation := read(t, s,
		func(r *Reader) (int, error) { return r.Definitions.SeedGeneration() }); generation != 3 {
		t.Errorf("seed generation %d", generation)
	}
}

func TestEverythingReadsBackAsWritten(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		want, bundle := populate(t, open(t, location))
		checkPopulated(t, open(t, location), want, bundle)
	})
}

func TestACopyHoldsEverythingAndTakesFurtherWrites(t *testing.T) {
	storetest.Each(t, func(t *testing.T, from string) {
		source := open(t, from)
		want, bundle := populate(t, source)
		storetest.Each(t, func(t *testing.T, to string) {
			_, err := Copy(t.Context(), from, to)
			check(t, err)
			target := open(t, to)
			checkPopulated(t, target, want, bundle)
			if next := write(t, target,
				func(tx *Tx) error { return save(tx, named("next"), skill.Created) }); next.Position != want.Position+
				1 {
				t.Errorf("the log went on at %d after %d", next, want.Position)
			}
			if _, err := Copy(t.Context(), from, to); err == nil || !strings.Contains(err.Error(), "already holds") {
				t.Errorf("a second copy gave %v", err)
			}
		})
	})
}

func TestADeltaHoldsOnlyWhatChanged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		before, _ := populate(t, s)
		gone := before.Skills[0]
		gone.State = skill.StateDeleted
		mark := write(t, s, func(tx *Tx) error { return save(tx, &gone, skill.Deleted) })
		gone.Body = "" // a snapshot has no use for it
		if diff := cmp.Diff(skill.Delta{Mark: mark, Skills: []skill.Skill{gone}}, since(t, s, before.Mark),
			cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff(skill.Delta{Mark: mark}, since(t, s, mark), cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
		for _, foreign := range []skill.Mark{
			{Position: mark.Position + 5}, {Position: mark.Position}, {Position: before.Position},
		} {
			if !since(t, s, foreign).Whole {
				t.Errorf("a snapshot at %v saw another history, and must start again", foreign)
			}
		}
		successor := before.Skills[0]
		successor.ID, successor.Name = "", "other"
		if live := read(t, s, func(r *Reader) (*skill.Skill, error) { return r.Rival(&successor) }); live != nil {
			t.Error("a deleted skill kept its token")
		}
	})
}

func TestAStoredContentIsSeenByNobodyUntilItIsPublished(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, draft := open(t, location), named("draft")
		before, _ := populate(t, s)
		draft.ContentID = draft.Identify()
		write(t, s, func(tx *Tx) error { return tx.PutContent(draft.ContentID, &draft.Content, nil) })
		if diff := cmp.Diff(before, since(t, s, skill.Mark{}), cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
		write(t, s, func(tx *Tx) error { return tx.Publish(draft, Publication{Action: skill.Created}) })
		if got := since(t, s, before.Mark).Skills; len(got) != 1 || got[0].Body != draft.Body {
			t.Errorf("got %+v", got)
		}
	})
}

func TestTablesAreCopiedAfterAllThatTheyPointAt(t *testing.T) {
	ordered, err := parentsFirst([]table{
		{name: "c", parents: []string{"b"}}, {name: "b", parents: []string{"a", "a"}}, {name: "a"},
	})
	if err != nil || ordered[0].name+ordered[1].name+ordered[2].name != "abc" {
		t.Errorf("got %v and %v", ordered, err)
	}
	if _, err := parentsFirst([]table{
		{name: "a", parents: []string{"b"}}, {name: "b", parents: []string{"a"}},
	}); err == nil {
		t.Error("a cycle was given an order")
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		_, err := s.Write(t.Context(), "ada", func(tx *Tx) error {
			return errors.Join(save(tx, named("Twin"), skill.Created), save(tx, named("twin"), skill.Created))
		})
		if e := skill.AsError(err); err == nil || strings.Contains(strings.ToLower(e.Message), "unique") {
			t.Errorf("got %v", err)
		}
		if delta := since(t, s, skill.Mark{}); delta.Position != 0 {
			t.Errorf("left %+v", delta)
		}
	})
}

func TestConcurrentWritersInTwoProcessesLoseNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		stores := []*Store{open(t, location), open(t, location)}
		counter := named("counter")
		write(t, stores[0], func(tx *Tx) error { return save(tx, counter, skill.Created) })
		const writers, each = 8, 15
		var group sync.WaitGroup
		for w := range writers {
			group.Go(func() {
				for range each {
					_, err := stores[w%2].Write(t.Context(), fmt.Sprint(w), func(tx *Tx) error {
						s, err := tx.Skill(counter.ID)
						if err != nil {
							return err
						}
						s.Body += "x"
						return save(tx, s, skill.Updated)
					})
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		delta := since(t, stores[1], skill.Mark{})
		if want := 1 + writers*each; delta.Position != int64(want) || len(delta.Skills[0].Body) != want {
			t.Errorf("position %d and %d increments, want %d", delta.Position, len(delta.Skills[0].Body), want)
		}
	})
}

func TestAFollowerLearnsOfAnotherProcessesWrite(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		follower, writer := open(t, location), open(t, location)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var group sync.WaitGroup
		group.Go(func() {
			follower.Follow(ctx, slog.New(slog.DiscardHandler), func() {
				if read(t, follower, (*Reader).Mark).Position == 1 {
					cancel()
				}
			})
		})
		write(t, writer, func(tx *Tx) error { return save(tx, named("news"), skill.Created) })
		group.Wait()
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			t.Error("the follower never saw the write")
		}
	})
}

func TestAFullDiskIsAnErrorAndNotCorruption(t *testing.T) {
	s := open(t, storetest.SQLite(t))
	want, bundle := populate(t, s)
	large := named("large")
	large.Body = strings.Repeat("x", 500_000)
	_, err := s.Write(t.Context(), "ada", func(tx *Tx) error {
		_, err := tx.ent.ExecContext(t.Context(), "PRAGMA max_page_count = 1") // no further than its present size
		check(t, err)
		return save(tx, large, skill.Created)
	})
	if !skill.Is(err, skill.Unavailable) || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v", err)
	}
	checkPopulated(t, s, want, bundle)
}

func TestSQLiteSyncsEveryCommitAndOpensAnyPath(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "new folder", "a?b#c%20.db"))
	var synchronous int
	var file string
	check(t, s.db.QueryRow("SELECT synchronous, file FROM pragma_synchronous, pragma_database_list").Scan(&synchronous,
		&file))
	if synchronous != 2 || filepath.Base(file) != "a?b#c%20.db" {
		t.Errorf("synchronous = %d, file = %s", synchronous, file)
	}
}

func TestErrorsNeverShowThePassword(t *testing.T) {
	for _, location := range []string{
		"postgres://u:hunter2@127.0.0.1:bad/db", "host=x password=hunter2 dbname=y", "mysql://u:hunter2@x/y",
	} {
		if _, err := Open(t.Context(), location); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", location, err)
		}
	}
}
