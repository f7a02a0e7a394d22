package registry

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/embed"
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/store"
)

// An embedder gives every passage its vector: from the database if any replica has made it, or else from the model.
type embedder struct {
	*model
	store *store.Store
	// unchecked is an answer to a ping that has not yet been compared with signature, the one before it.
	unchecked []float32
	signature *search.Vector
	// prunedAt is the position of the change log at which unused vectors were last deleted.
	prunedAt int64
	// retryRefused fires when the texts that the model refused are to be sent again. It is nil while there are none.
	retryRefused <-chan time.Time
	refusedAt    time.Time
	refusedPause time.Duration
}

// follow keeps up with the newest snapshot until ctx ends. Nothing waits for it.
func (e *embedder) follow(ctx context.Context, newest *atomic.Pointer[state]) {
	pauses := newPauses()
	for failing := false; ; {
		now := newest.Load()
		err := e.catchUp(ctx, now)
		if ctx.Err() != nil {
			return
		}
		replaced, pings, retry := now.replaced, e.pings, (<-chan time.Time)(nil)
		if err == nil {
			pauses.Reset()
		} else {
			if !failing {
				e.log.Warn("some skills are not embedded yet, and are found by their words meanwhile", "error", err)
			}
			replaced, retry = nil, time.After(max(pauses.NextBackOff(), embed.RetryAfter(err)))
			if e.signature != nil && e.up.Load() {
				pings = nil // the endpoint answers pings already, so another is no reason to try sooner
			}
		}
		failing = err != nil
		e.batchProblem.Store(problemOf(err))
		select {
		case <-replaced:
		case <-retry:
		case <-e.retryRefused:
			e.forgetRefusals(newest.Load())
		case e.unchecked = <-pings:
		case <-ctx.Done():
			return
		}
	}
}

func (e *embedder) catchUp(ctx context.Context, now *state) error {
	if err := e.checkModel(ctx, now); err != nil {
		return err
	}
	const passagesPerRead = 500
	var missing []search.Passage
	for some := range slices.Chunk(e.pending(now), passagesPerRead) {
		rest, err := e.load(ctx, some)
		if err != nil {
			return err
		}
		missing = append(missing, rest...)
	}
	if e.signature == nil {
		return nil // the first answer to a ping starts the next pass
	}
	for batch := range slices.Chunk(missing, embed.BatchSize) {
		if err := e.compute(ctx, batch); err != nil {
			return err
		}
	}
	return e.prune(ctx, now)
}

func (e *embedder) passages(now *state) iter.Seq[search.Passage] {
	return func(yield func(search.Passage) bool) {
		for passage := range e.baseline.Passages() {
			if !yield(passage) {
				return
			}
		}
		now.Passages()(yield)
	}
}

// pending returns the passages without a vector. The baseline's come first, since no match can
// use meaning without them. The rest are shuffled, so that replicas share the work and do not repeat it.
func (e *embedder) pending(now *state) (found []search.Passage) {
	for passage := range e.baseline.Passages() {
		if passage.Load() == nil {
			found = append(found, passage)
		}
	}
	skills := now.Unembedded()
	rand.Shuffle(len(skills), func(i, j int) { skills[i], skills[j] = skills[j], skills[i] })
	return append(found, skills...)
}

// forget empties the passages whose vectors are unwanted, so that they are embedded again.
func (e *embedder) forget(now *state, unwanted func(*search.Vector) bool) {
	for passage := range e.passages(now) {
		if vector := passage.Load(); vector != nil && unwanted(vector) {
			passage.Store(nil)
		}
	}
	now.Reconsider()
}

// forgetRefusals lets refused texts be sent again: an endpoint that fails for a moment looks just like one that refuses them.
func (e *embedder) forgetRefusals(now *state) {
	e.retryRefused = nil
	e.forget(now, func(v *search.Vector) bool { return !v.Usable() })
}

// load fills passages from the database, and returns those that it lacks.
func (e *embedder) load(ctx context.Context, passages []search.Passage) (missing []search.Passage, err error) {
	ids := make([]string, len(passages))
	for i, passage := range passages {
		ids[i] = e.client.ID(passage.Text())
	}
	stored, err := e.store.Vectors(ctx, ids)
	for i, passage := range passages {
		if values, ok := stored[ids[i]]; ok {
			passage.Store(search.NewVector(ids[i], values))
		} else {
			missing = append(missing, passage)
		}
	}
	return missing, err
}

// compute fills passages from the model. A refused one gets a vector without values, so that it is sent again only after a pause.
func (e *embedder) compute(ctx context.Context, passages []search.Passage) error {
	passages, err := e.load(ctx, passages) // another replica may have done them by now
	if err != nil {
		return err
	}
	texts := make([]string, len(passages))
	for i, passage := range passages {
		texts[i] = passage.Text()
	}
	vectors, err := e.client.Documents(ctx, texts)
	if err != nil {
		e.askForPing(err)
		return err
	}
	made, accepted := make([]*search.Vector, len(vectors)), map[string][]float32{}
	for i, values := range vectors {
		if made[i] = search.NewVector(e.client.ID(texts[i]), values); made[i].Usable() {
			accepted[made[i].ID] = values
		} else {
			e.noteRefusal()
		}
	}
	if err := e.store.SaveVectors(ctx, accepted); err != nil {
		return err
	}
	for i, passage := range passages {
		passage.Store(made[i])
	}
	return nil
}

func (e *embedder) noteRefusal() {
	if e.retryRefused != nil {
		return
	}
	if time.Since(e.refusedAt) > 2*e.refusedPause {
		e.refusedPause = 0 // those before it were embedded in the end
	}
	e.refusedAt, e.refusedPause = time.Now(), min(time.Hour, max(2*time.Second, 2*e.refusedPause))
	e.retryRefused = time.After(e.refusedPause)
	e.log.Warn("the embeddings endpoint gave no vector for a text; its skill is found by words alone", "retry_in", e.refusedPause)
}

// checkModel drops the vectors if another model now answers to the name, as when llama.cpp is
// restarted with another file.
func (e *embedder) checkModel(ctx context.Context, now *state) error {
	select {
	case e.unchecked = <-e.pings:
	default:
	}
	if e.unchecked == nil {
		return nil
	}
	id := e.client.ID(embed.PingText)
	stored, err := e.store.Vectors(ctx, []string{id})
	if err != nil {
		return err
	}
	signature := search.NewVector(id, e.unchecked)
	staleRows, staleMemory := differ(search.NewVector(id, stored[id]), signature), differ(e.signature, signature)
	if staleRows {
		e.log.Warn("the embeddings endpoint serves another model under the same name; embedding everything again")
		ours, _ := embed.SplitID(id)
		if err := e.store.DeleteVectors(ctx, func(id string) bool { model, _ := embed.SplitID(id); return model == ours }); err != nil {
			return err
		}
	}
	if staleRows || staleMemory {
		e.forget(now, func(*search.Vector) bool { return true })
	}
	if err := e.store.SaveVectors(ctx, map[string][]float32{id: e.unchecked}); err != nil {
		return err
	}
	e.signature, e.unchecked = signature, nil
	return nil
}

// differ reports whether two vectors of one text came from different models.
func differ(old, latest *search.Vector) bool {
	const sameModel = 0.9 // allows for other hardware and quantization
	cosine, ok := old.Cosine(latest)
	return old.Usable() && (!ok || cosine < sameModel)
}

// prune deletes the stored vectors, of any model, whose text no skill has now. It reads every id, so it waits
// for changes in proportion to the library. If this replica lags and deletes too much, it embeds that again.
func (e *embedder) prune(ctx context.Context, now *state) error {
	const skillsPerChange = 16
	changes := now.Position() - e.prunedAt
	if e.prunedAt > 0 && changes >= 0 && changes*skillsPerChange <= int64(now.View(skill.Viewer{}).Len()) {
		return nil
	}
	_, ping := embed.SplitID(e.signature.ID)
	wanted := map[string]bool{ping: true}
	for passage := range e.passages(now) {
		_, text := embed.SplitID(passage.Load().ID)
		wanted[text] = true
	}
	err := e.store.DeleteVectors(ctx, func(id string) bool { _, text := embed.SplitID(id); return !wanted[text] })
	if err == nil {
		e.prunedAt = now.Position()
	}
	return err
}
