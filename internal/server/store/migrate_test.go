package store

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	atlas "ariga.io/atlas/sql/migrate"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql/schema"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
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
						if change.Cmd != "DROP INDEX `tally_lines`" { // which ent cannot describe
							drift = append(drift, change.Cmd+";\n")
						}
					}
					return nil
				})
			}))
		check(t, err)
		switch {
		case len(drift) == 0:
		case *migrationName == "":
			t.Fatalf("the migrations lack these statements; run `make migration NAME=...`:\n%s",
				strings.Join(drift, ""))
		default:
			folder := s.source.migrationFolder()
			existing, err := os.ReadDir(folder)
			check(t, err)
			name := fmt.Sprintf("%s/%05d_%s.sql", folder, len(existing)+1, *migrationName)
			check(t, os.WriteFile(name, []byte(strings.Join(drift, "")), 0o644))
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
		check(t, open(t,
			location).db.QueryRow("SELECT count(*) FROM schema_versions WHERE version_id > 0").Scan(&applied))
		if applied != 1 {
			t.Errorf("the first migration ran %d times", applied)
		}
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		running := open(t, location)
		_, err := running.db.Exec("INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)")
		check(t, err)
		if _, err := running.Write(t.Context(), "ada", func(*Tx) error { return nil }); !skill.Is(err,
			skill.Unavailable) {
			t.Errorf("a store that was open already could still write: %v", err)
		}
		if _, err := Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), "upgrade this binary") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestAnUpgradeThatStopsHalfWayLeavesTheOldSchemaWhole(t *testing.T) {
	storetest.Ed93d1b.Each(t, func(t *testing.T, location string) {
		src, err := parseSource(location)
		check(t, err)
		db, err := src.open(migrating)
		check(t, err)
		defer db.Close()
		convert := conversions[2]
		conversions[2] = func(ctx context.Context, tx *sql.Tx) error {
			return errors.Join(convert(ctx, tx), errors.New("killed"))
		}
		_, err = upgrade(t.Context(), src, db, newestVersion)
		conversions[2] = convert
		var bodies int
		check(t, db.QueryRow("SELECT count(body) FROM skills").Scan(&bodies))
		if err == nil || bodies != 16 {
			t.Fatalf("got %v, and %d skills", err, bodies)
		}
		if skills := since(t, open(t, location), skill.Mark{}).Skills; len(skills) != bodies-1 { // one is deleted
			t.Errorf("the next try gave %d skills", len(skills))
		}
	})
}

func TestAnUpgradeWhoseLaterStepFailsUndoesTheEarlierOnesAndThenMarksEditedRules(t *testing.T) {
	storetest.Ed93d1b.Each(t, func(t *testing.T, location string) {
		src, err := parseSource(location)
		check(t, err)
		db, err := src.open(migrating)
		check(t, err)
		defer db.Close()
		_, err = db.Exec("CREATE TABLE tallies (id text); UPDATE rules SET cli = 'Edited.'")
		check(t, err)
		_, err = upgrade(t.Context(), src, db, newestVersion)
		if version, _ := schemaVersion(t.Context(), db); err == nil || version != 1 {
			t.Fatalf("got %v, and the version %d", err, version)
		}
		_, err = db.Exec("DROP TABLE tallies")
		check(t, err)
		for _, s := range since(t, open(t, location), skill.Mark{}).Skills {
			if s.Origin == skill.BuiltIn && len(s.Rules) > 0 {
				t.Errorf("%s has an edited rule, and passes for untouched", s.Name)
			}
		}
	})
}

func TestAnUpgradeKeepsVectorsAndShutsOutTheOldRelease(t *testing.T) {
	storetest.Ed93d1b.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		if vectors, err := s.client.Embedding.Query().Count(t.Context()); err != nil || vectors != 31 {
			t.Errorf("got %d vectors and %v", vectors, err)
		}
		// That release begins every write, and every look for news, with this.
		if _, err := s.db.Exec("SELECT id FROM changes ORDER BY id DESC LIMIT 1"); err == nil {
			t.Error("the old release could still begin a write")
		}
	})
}

// A server drops counts of use as they age, so they are checked here and not through one.
func TestAnUpgradeKeepsEveryRow(t *testing.T) {
	const versionOfRelease = 7
	tables, err := tablesAt(t.Context(), versionOfRelease)
	check(t, err)
	storetest.Bab93ac.Each(t, func(t *testing.T, location string) {
		src, err := parseSource(location)
		check(t, err)
		db, err := src.open(migrating)
		check(t, err)
		defer db.Close()
		countRows := func() map[string]int {
			counts := map[string]int{}
			for _, table := range tables {
				var count int
				check(t, db.QueryRow("SELECT count(*) FROM "+table.name).Scan(&count))
				counts[table.name] = count
			}
			return counts
		}
		before := countRows()
		open(t, location)
		if after := countRows(); !maps.Equal(before, after) || after["tallies"] == 0 || after["projects"] == 0 {
			t.Errorf("the tables had %v rows, and now have %v", before, after)
		}
	})
}

func TestABackupLeavesAnOldDatabaseAsItIsAndHasItsSchema(t *testing.T) {
	storetest.Ed93d1b.Each(t, func(t *testing.T, from string) {
		storetest.Each(t, func(t *testing.T, to string) {
			if rows, err := Copy(t.Context(), from, to); err != nil || rows != 250 {
				t.Fatalf("copied %d rows, and got %v", rows, err)
			}
			for _, location := range []string{from, to} {
				src, err := parseSource(location)
				check(t, err)
				check(t, src.transact(t.Context(), nil, func(tx *sql.Tx) error {
					_, err := tx.Exec("SELECT body FROM skills")
					return err
				}))
			}
		})
	})
}
