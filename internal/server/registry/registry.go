// Package registry is where every transport comes in. It holds the use cases of skills, collections and definitions,
// and leads to those of proposals, accounts and usage. Every change to one skill goes through Session.Submit.
package registry

import (
	"context"
	"fmt"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/audit"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/embedder"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/server/webhook"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Options configures a Registry.
type Options struct {
	replica.Options
	// Seeds are the built-ins that this binary ships. Unless SkipSeeding is set, Open seeds them.
	Seeds       skill.Seeds
	SkipSeeding bool
	// Quota is the most bytes that one user's private skills and proposals may take; 0 is no limit.
	Quota int64
	// PublicURL is where people reach the server; empty if that is not known.
	PublicURL string
	// Issuer is the sign-in provider; empty without one. Tokens that come of a sign-in last for SignInLifetime.
	Issuer         string
	SignInLifetime time.Duration
	// NoUsage turns counting off. KeepPrompts is how long the prompts of projects that agree are kept; 0 keeps none.
	NoUsage     bool
	KeepPrompts time.Duration
	// Unattended says that nobody chose these options, so what an operator's chose before is left as it is:
	// kept prompts are not erased, and a registry that has no built-ins gets none.
	Unattended bool
	// Audit is how long it stays on record who was delivered which revision; 0 records nothing.
	Audit time.Duration
	// Release names this binary to clients.
	Release string
	// Embeddings is the model that matches by meaning; nil to match by words alone.
	Embeddings *embed.Client
	// MeaningBudget is how long a match waits for that model; 0 for the usual time.
	MeaningBudget time.Duration
}

// Registry serves one database.
type Registry struct {
	replica *replica.Replica
	options Options
	publish publish.Config
	// model is nil without Options.Embeddings.
	model *embedder.Model
	// usage is nil with Options.NoUsage.
	usage *usage.Recorder
	audit *audit.Recorder
}

// Open loads a database, seeds it, and follows other processes' writes until Close.
func Open(ctx context.Context, db *store.Store, options Options) (*Registry, error) {
	loaded, err := replica.Open(ctx, db, options.Options)
	if err != nil {
		return nil, err
	}
	r := &Registry{
		replica: loaded, options: options, publish: publish.Config{Seeds: &options.Seeds, Quota: options.Quota},
	}
	if err := r.seed(ctx); err != nil {
		loaded.Close()
		return nil, fmt.Errorf("seed the built-ins: %w", err)
	}
	r.startWorkers(db)
	return r, nil
}

func (r *Registry) seed(ctx context.Context) error {
	if r.options.SkipSeeding {
		return nil
	}
	if isNew := r.ID() == ""; r.options.Unattended && !isNew {
		generation, err := store.Get(ctx, r.replica.Store(), func(db *store.Reader) (int, error) {
			return db.Definitions.SeedGeneration()
		})
		if err != nil || generation == 0 {
			return err
		}
	}
	return r.publish.Seed(ctx, r.replica)
}

// ID tells this registry from any other, at whichever address. It is empty until the first write.
func (r *Registry) ID() string { return r.replica.ID() }

func (r *Registry) startWorkers(db *store.Store) {
	options := r.options
	sender := &webhook.Sender{Store: db, PublicURL: options.PublicURL, Log: options.Log}
	r.replica.Go(func(ctx context.Context) { sender.Run(ctx, r.replica.ProposalNews) })
	if options.NoUsage {
		// Tried again at the next start.
		r.replica.Go(func(ctx context.Context) { _ = usage.Expire(ctx, usage.Options{Store: db}) })
	} else {
		r.usage = usage.New(usage.Options{
			Store: db, KeepPrompts: options.KeepPrompts, LeavePrompts: options.Unattended, Log: options.Log,
		})
		r.replica.Go(r.usage.Run)
	}
	r.audit = audit.New(audit.Options{Store: db, Keep: options.Audit, Log: options.Log})
	r.replica.Go(r.audit.Run)
	if options.Embeddings != nil {
		r.model = embedder.New(options.Embeddings, options.MeaningBudget, options.Log)
		r.replica.Go(func(ctx context.Context) { r.model.Run(ctx, db, r.replica.Newest) })
	}
}

// Close stops following the database, and tells every connection that waits in Ended.
func (r *Registry) Close() { r.replica.Close() }

// Reach returns once reads will see the write at a position of the change log.
func (r *Registry) Reach(position int64, meter *budget.Meter) error {
	return r.replica.Reach(position, meter)
}

// HasTokens reports whether a token was ever made.
func (r *Registry) HasTokens() bool { return r.replica.HasTokens() }

// SignOn makes tokens for those who have none yet.
func (r *Registry) SignOn() account.SignOn {
	return account.SignOn{Replica: r.replica, Lifetime: r.options.SignInLifetime}
}

// UsageTotals is all that this process has counted.
func (r *Registry) UsageTotals() skill.Counts { return r.usage.Totals() }

// UnauditedDeliveries counts those that this process had no room to record.
func (r *Registry) UnauditedDeliveries() int64 { return r.audit.Lost() }
