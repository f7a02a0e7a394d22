package registry

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Outcome is what an import did with one skill.
type Outcome string

// The outcomes of importing a skill.
const (
	Created   Outcome = "CREATED"
	Updated   Outcome = "UPDATED"
	Unchanged Outcome = "UNCHANGED"
	Refused   Outcome = "REFUSED"
	Proposed  Outcome = "PROPOSED"
)

// ImportOptions says where and how to import.
type ImportOptions struct {
	Target
	// Force replaces a skill that an import did not write last, and brings back an archived one.
	Force bool
	// Prefer settles the conflicts of merging a source's changes with those made in the registry.
	Prefer Side
	// Checkpoints are to be remembered, if the caller speaks for the collection's sources.
	Checkpoints skill.Checkpoints
	DryRun      bool
	// Propose makes proposals even where review is off.
	Propose bool
	// Note goes with each proposal. Those of the caller that have the same Batch can be approved together.
	Note, Batch string
}

// review lets an import propose only under review, unless asked: a pipeline that has lost its right must fail.
func (o ImportOptions) review() access.Review {
	if o.Propose {
		return access.Always
	}
	return access.IfReviewed
}

func (o ImportOptions) validate() error {
	if o.Private && o.Prefer == RegistrySide {
		// The source's side would be kept too, and the owner's quota counts only revisions.
		return skill.Errorf(skill.Invalid, "a private skill cannot prefer the registry's lines; change them in its file")
	}
	if len(o.Checkpoints) > skill.MaxCheckpoints {
		return skill.Errorf(skill.TooLarge, "the request has more than %d checkpoints", skill.MaxCheckpoints)
	}
	for _, c := range o.Checkpoints {
		if err := c.Validate(); err != nil {
			return err
		}
	}
	return skill.ValidateNote("note", o.Note)
}

// Incoming is a skill to import.
type Incoming struct {
	*skill.Bundle
	// From is nil if the importer names no source.
	From *skill.Sourced
	// Commit is the last that changed the skill, for its reviewers; nil if it is in none.
	Commit *skill.Commit
	// Replaces is the id of the skill that this one is, under its old name; empty if it was not renamed.
	Replaces string
	// Stamp, unless it is empty, refuses the skill if its ImportResult would have another.
	Stamp string
}

// ImportResult is the fate of one skill. Code is set when it was refused.
type ImportResult struct {
	Name    string
	Outcome Outcome
	Code    skill.Code
	Message string
	// Remedy is nil if the message says all.
	Remedy *skill.Remedy
	// Proposal is set when it was proposed, unless in a dry run.
	Proposal *skill.Proposal
	// Over is the id of the skill that the import found in its place; empty if there was none.
	Over string
	// Stamp is a digest of that skill's revision, of the content and of what was asked.
	Stamp string
}

func (r *ImportResult) remark(message string, remedy skill.Remedy) {
	r.Message = message
	r.Remedy = &remedy
}

// Imported holds a result for each skill, in the order given, and the list's version afterwards.
type Imported struct {
	Results []ImportResult
	Version string
}

// errDryRun rolls back a transaction that went well.
var errDryRun = errors.New("dry run")

// An import is stored in transactions of about importBytes, so that others can write in between.
// A skill weighs skillBytes beside its own.
const importBytes, skillBytes = 1 << 20, 2 << 10

// Import stores skills, each whole or not at all. One that is refused does not stop the others.
func (s *Session) Import(ctx context.Context, bundles []Incoming, options ImportOptions) (*Imported, error) {
	if len(bundles) > skill.MaxPage {
		return nil, skill.Errorf(skill.TooLarge, "the request has %d skills; the limit is %d", len(bundles),
			skill.MaxPage)
	}
	im := importer{
		Session: s, options: options, seen: map[string]string{}, renamed: map[string]string{},
		location: skill.Location{Owner: s.User}, retiredTexts: map[skill.ContentID]retiredText{},
	}
	im.options.Batch = cmp.Or(options.Batch, rand.Text())
	if !options.Private {
		// A guess, which only saves work.
		im.location, _ = s.View().Collections().LocationNamed(catalog.SlugOf(options.Collection))
	}
	if err := options.validate(); err != nil {
		return nil, err
	}
	if err := s.Writing(skill.Reader, func() error { return im.storeAll(ctx, bundles) }); err != nil {
		return nil, err
	}
	im.noteDependents()
	return &Imported{Results: im.results, Version: s.View().Version()}, nil
}

// ImportRoute says whether Import would write or propose, or returns the error with which it would refuse.
func (s *Session) ImportRoute(ctx context.Context, options ImportOptions) (access.Route, error) {
	if err := s.Require(skill.Reader); err != nil {
		return access.Refuse, err
	}
	im := importer{Session: s, options: options}
	return replica.Read(ctx, s.Session, func(db *store.Reader) (access.Route, error) {
		err := im.resolveDestination(db)
		return im.route, err
	})
}

// noteDependents names the skills that still refer to a renamed one by its old name.
func (im *importer) noteDependents() {
	for i, result := range im.results {
		slug, renamed := im.renamed[result.Name]
		if !renamed {
			continue
		}
		if names := catalog.Names(im.View().Graph().Dependents(im.location, slug)); names != nil {
			im.results[i].Message = joinRemarks(result.Message,
				"its old name is still used by "+skill.ListNames(names, len(names)))
		}
	}
}

func batchLength(bundles []Incoming) int {
	size := 0
	for i, b := range bundles {
		size += skillBytes + b.Bytes() + publish.ListingBytes(&b.Content)
		if size > importBytes && i > 0 {
			return i
		}
	}
	return len(bundles)
}

// An importer is one import in progress.
type importer struct {
	*Session
	options ImportOptions
	// seen maps the slugs of the request so far to their names.
	seen map[string]string
	// renamed maps the new names of skills to the slugs that they had.
	renamed map[string]string
	results []ImportResult
	// location and route are the target's, as the last transaction found them.
	location skill.Location
	route    access.Route
	// offering says that the caller only offers content. Such proposals claim no source, and are a person's act.
	offering bool
	// managed says that the target is kept in git, so that the source's content replaces whatever it holds.
	managed bool
	// retired has the target's imports that a person archived, deleted or recalled, as the transaction found them.
	retired      []skill.Skill
	retiredTexts map[skill.ContentID]retiredText
}

// resolveDestination finds the target, and decides whether the import writes or proposes there.
func (im *importer) resolveDestination(db *store.Reader) error {
	place, err := im.placeOf(db, im.options.Target)
	if err != nil {
		return err
	}
	if im.route, err = access.Decide(im.Caller, place, im.options.review()); err != nil {
		return err
	}
	im.location = place.Location()
	im.managed = place.Owner == "" && place.Collection.Managed()
	im.offering = im.options.Propose || place.Owner == "" && !im.IsWriter(place.Collection)
	return nil
}

// A candidate is a skill to import, as far as it can be judged without the database.
type candidate struct {
	Incoming
	id skill.ContentID
	// upstream is what the source holds, if the bundle is that merged with changes made in the registry.
	upstream *skill.Content
	// undoes names those of such changes that the candidate takes back.
	undoes string
	// invalid refuses it in any case, and badFrontmatter if it would change anything.
	invalid, badFrontmatter error
}

// A portion is the skills of one transaction.
type portion struct {
	candidates []candidate
	// known has the analyses that its contents are likely to need, once ready is closed.
	known publish.Analyses
	ready chan struct{}
}

// storeAll does the slow work outside the lock: while one portion is stored, the next is analyzed.
func (im *importer) storeAll(ctx context.Context, bundles []Incoming) error {
	next, rest := im.nextPortion(bundles, im.Meter.Cores())
	defer func() { <-next.ready }()
	for {
		<-next.ready
		current := next
		if len(rest) == 0 {
			return im.store(ctx, current)
		}
		next, rest = im.nextPortion(rest, min(im.Meter.Cores(), max(1, runtime.NumCPU()-1)))
		if err := im.store(ctx, current); err != nil {
			return err
		}
	}
}

// nextPortion takes the first of some skills, and starts to analyze them.
func (im *importer) nextPortion(bundles []Incoming, cores int) (_ *portion, rest []Incoming) {
	began := time.Now()
	n := batchLength(bundles)
	p := &portion{ready: make(chan struct{})}
	changed := map[skill.ContentID]*skill.Content{}
	for _, bundle := range bundles[:n] {
		p.candidates = append(p.candidates, im.prepare(bundle, changed))
	}
	go func() {
		defer close(p.ready)
		p.known = catalog.AnalyzeAll(changed, cores)
		im.Meter.ChargeSince(began)
	}()
	return p, bundles[n:]
}

// store imports a portion in one transaction.
func (im *importer) store(ctx context.Context, p *portion) error {
	results := make([]ImportResult, len(p.candidates))
	err := im.registry.publish.Commit(ctx, im.Session.Session, p.known, func(tx publish.Tx) error {
		if err := im.resolveDestination(&tx.Reader); err != nil {
			return err
		}
		if err := im.checkShown(&tx.Reader); err != nil {
			return err
		}
		if err := im.followSources(tx); err != nil {
			return err
		}
		for i, c := range p.candidates {
			result, err := im.importOne(tx, c)
			if err != nil {
				refusal := skill.AsError(err)
				if !slices.Contains([]skill.Code{skill.Invalid, skill.TooLarge, skill.Conflict}, refusal.Code) {
					return err
				}
				result = ImportResult{
					Outcome: Refused, Code: refusal.Code, Message: refusal.Message, Remedy: refusal.Remedy,
				}
			}
			result.Name = skill.Shorten(c.Name, skill.MaxNameLength)
			results[i] = result
		}
		if im.options.DryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	im.results = append(im.results, results...)
	return err
}

// prepare adds the skill's content to changed, if it is to be published and the snapshot does not have it.
func (im *importer) prepare(bundle Incoming, changed map[skill.ContentID]*skill.Content) candidate {
	c := candidate{Incoming: bundle}
	bundle.Normalize()
	c.invalid = bundle.Validate()
	if c.invalid != nil {
		return c
	}
	if bundle.Examples != nil {
		c.invalid = cleanImportedExamples(bundle.Bundle)
		if c.invalid != nil {
			return c
		}
	}
	if c.From != nil {
		c.From.URL = skill.WithoutCredentials(strings.TrimSpace(c.From.URL))
		c.invalid = c.From.Validate()
		if c.invalid != nil {
			return c
		}
	}
	if c.Commit != nil {
		if c.invalid = c.Commit.Validate(); c.invalid != nil {
			return c
		}
	}
	if first, ok := im.seen[c.Slug()]; ok {
		c.invalid = skill.Errorf(skill.Conflict, "%q and %q in this request are one name: both have the slug %q", first,
			c.Name, c.Slug())
		return c
	}
	im.seen[c.Slug()] = c.Name
	c.id = bundle.Identify()
	c.badFrontmatter = skillmd.CheckFrontmatter(bundle.Frontmatter)
	route, _ := im.Route(im.location, im.options.review()) // the transaction decides for good
	if live := im.View().Holding(im.location, c.Slug()); route == access.Write &&
		(live == nil || live.ContentID != c.id) {
		changed[c.id] = &c.Content
	}
	return c
}
