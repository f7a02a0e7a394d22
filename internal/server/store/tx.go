package store

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Reader reads one consistent state of the database. Its own methods are for skills, their contents and the change log.
type Reader struct {
	*reading
	Accounts    AccountReader
	Collections CollectionReader
	Definitions DefinitionReader
	Proposals   ProposalReader
	Recalls     RecallReader
	Reports     ReportReader
	Usage       UsageReader
}

// Tx is a write in progress. It sees every write before it, and none runs beside it in any process.
type Tx struct {
	Reader
	*writing
	Accounts    AccountWriter
	Collections CollectionWriter
	Definitions DefinitionWriter
	Proposals   ProposalWriter
	Recalls     RecallWriter
	Reports     ReportWriter
	Usage       UsageWriter
}

type (
	// AccountReader reads tokens, users, logins and webhooks.
	AccountReader struct{ *reading }
	// CollectionReader reads collections and their members.
	CollectionReader struct{ *reading }
	// DefinitionReader reads tools, rules, schemas and the records of built-ins.
	DefinitionReader struct{ *reading }
	// ProposalReader reads proposals and their comments.
	ProposalReader struct{ *reading }
	// RecallReader reads recalls, and finds the revisions that one would cover.
	RecallReader struct{ *reading }
	// ReportReader reads open reports.
	ReportReader struct{ *reading }
	// UsageReader reads counts, kept prompts and the audit.
	UsageReader struct{ *reading }
)

type (
	// AccountWriter writes what AccountReader reads.
	AccountWriter struct {
		AccountReader
		*writing
	}
	// CollectionWriter writes what CollectionReader reads.
	CollectionWriter struct {
		CollectionReader
		*writing
	}
	// DefinitionWriter writes what DefinitionReader reads.
	DefinitionWriter struct {
		DefinitionReader
		*writing
	}
	// ProposalWriter writes what ProposalReader reads.
	ProposalWriter struct {
		ProposalReader
		*writing
	}
	// RecallWriter writes what RecallReader reads.
	RecallWriter struct {
		RecallReader
		*writing
	}
	// ReportWriter writes what ReportReader reads.
	ReportWriter struct {
		ReportReader
		*writing
	}
	// UsageWriter writes what UsageReader reads.
	UsageWriter struct {
		UsageReader
		*writing
	}
)

// reading is what the parts of a Reader share.
type reading struct {
	ctx     context.Context
	ent     *ent.Tx
	dialect string
	// hold is told of the size of what is loaded; nil if nobody asks.
	hold func(bytes int) error
}

// writing is what the parts of a Tx share.
type writing struct {
	ctx   context.Context
	ent   *ent.Tx
	whole *Tx
	actor string
	now   time.Time
	mark  skill.Mark
	// purged says that content was erased.
	purged bool
}

func newReader(ctx context.Context, tx *ent.Tx, dialect string) *Reader {
	r := &reading{ctx: ctx, ent: tx, dialect: dialect}
	return &Reader{
		r, AccountReader{r}, CollectionReader{r}, DefinitionReader{r}, ProposalReader{r}, RecallReader{r},
		ReportReader{r}, UsageReader{r},
	}
}

func newTx(ctx context.Context, tx *ent.Tx, dialect, actor string) *Tx {
	// PostgreSQL keeps microseconds, and a time must read back as it was written.
	w := &writing{ctx: ctx, ent: tx, actor: actor, now: time.Now().UTC().Truncate(time.Microsecond)}
	r := newReader(ctx, tx, dialect)
	w.whole = &Tx{
		Reader: *r, writing: w,
		Accounts:    AccountWriter{r.Accounts, w},
		Collections: CollectionWriter{r.Collections, w},
		Definitions: DefinitionWriter{r.Definitions, w},
		Proposals:   ProposalWriter{r.Proposals, w},
		Recalls:     RecallWriter{r.Recalls, w},
		Reports:     ReportWriter{r.Reports, w},
		Usage:       UsageWriter{r.Usage, w},
	}
	return w.whole
}

// Meter has hold told of the size of each content, file and comment that is read from now on. Its error ends the read.
func (r *Reader) Meter(hold func(bytes int) error) { r.hold = hold }

func (r *reading) loaded(bytes int) error {
	if r.hold == nil {
		return nil
	}
	return r.hold(bytes)
}

// Actor is who the transaction's changes are by.
func (w *writing) Actor() string { return w.actor }

// Now is the time that the transaction's changes carry.
func (w *writing) Now() time.Time { return w.now }
