package store

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	atlas "ariga.io/atlas/sql/migrate"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql/schema"

	"github.com/skillgraph/skillgraph/internal/store/storetest"
)

var migrationName = flag.String("migration", "", "write the drift as the next migration, under this name")

// With -migration this test is also the generator: see `make migration`.
func TestMigrationsBuildTheSchemaThatEntDescribes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		var drift []string
		err := s.client.Schema.Create(t.Context(), schema.WithDropColumn(true), schema.WithDropIndex(true),
			schema.WithApplyHook(func(schema.Applier) schema.Applier {
				return schema.ApplyFunc(func(_ context.Context, _ dialect.ExecQuerier, plan *atlas.Plan) error {
					for _, change := range plan.Changes {
						drift = append(drift, change.Cmd+";\n")
					}
					return nil
				})
			}))
		check(t, err)
		switch {
		case len(drift) == 0:
		case *migrationName == "":
			t.Fatalf("the migrations lack these statements; run `make migration NAME=...`:\n%s", strings.Join(drift, ""))
		default:
			folder := s.source.migrationFolder()
			existing, err := os.ReadDir(folder)
			check(t, err)
			name := fmt.Sprintf("%s/%05d_%s.sql", folder, len(existing)+1, *migrationName)
			check(t, os.WriteFile(name, []byte("-- +goose Up\n"+strings.Join(drift, "")), 0o644))
		}
	})
}

func TestProcessesThatStartTogetherAllOpenTheDatabase(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		var starters sync.WaitGroup
		for range 6 {
			starters.Go(func() {
				s, err := Open(t.Context(), location)
				if err != nil {
					t.Error(err)
					return
				}
				_ = s.Close()
			})
		}
		starters.Wait()
		var applied int
		check(t, open(t, location).db.QueryRow("SELECT count(*) FROM schema_versions WHERE version_id = 1").Scan(&applied))
		if applied != 1 {
			t.Errorf("the first migration ran %d times", applied)
		}
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		_, err := open(t, location).db.Exec("INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)")
		check(t, err)
		if _, err := Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), "upgrade this binary") {
			t.Fatalf("got %v", err)
		}
	})
}
