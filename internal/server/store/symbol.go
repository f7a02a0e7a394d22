package store

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/symbol"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// newID returns 80 random bits behind a prefix. The underscore keeps an id from ever being a slug.
func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:16]) }

// partID is the id of a row that belongs to another: a revision of a skill, or a file or reference of a content.
func partID[ID ~string](whole ID, number int) string { return fmt.Sprintf("%s/%d", whole, number) }

func symbolID(kind skill.Kind, name string) string { return string(kind) + "/" + name }

// symbolOf is the last of a reference's keys, which for COLLECTION:NAME is the name.
func symbolOf(r skill.Reference) string {
	keys := r.Keys()
	return symbolID(r.Kind, keys[len(keys)-1])
}

// putSymbols stores the symbols that are not yet stored.
func (tx *Tx) putSymbols(ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	rows := tx.ent.Symbol.MapCreateBulk(ids, func(create *ent.SymbolCreate, i int) { create.SetID(ids[i]) })
	return rows.OnConflictColumns(symbol.FieldID).DoNothing().Exec(tx.ctx)
}

// bindSymbol points a symbol at the tool, rule or schema that create has been given.
func (tx *Tx) bindSymbol(kind skill.Kind, key string, create *ent.SymbolCreate) error {
	return create.SetID(symbolID(kind, key)).OnConflictColumns(symbol.FieldID).UpdateNewValues().Exec(tx.ctx)
}
