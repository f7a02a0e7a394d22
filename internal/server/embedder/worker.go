package embedder

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A worker gives every passage its vector: from the database if any replica has made it, or else from the model.
type worker struct {
	*Model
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
func (w *worker) follow(ctx context.Context, newest Newest) {
	pauses := newPauses()
	for failing := false; ; {
		now, replaced := newest()
		err := w.catchUp(ctx, now)
		if ctx.Err() != nil {
			return
		}
		pings := w.pings
		retry := (<-chan time.Time)(nil)
		if err == nil {
			pauses.Reset()
		} else {
			if !failing {
				w.log.Warn("some skills are not embedded yet, and are found by their words meanwhile", "error", err)
			}
			replaced = nil
			retry = time.After(max(pauses.NextBackOff(), embed.RetryAfter(err)))
			if w.signature != nil && w.up.Load() {
				pings = nil // the endpoint answers pings already, so another is no reason to try sooner
			}
		}
		failing = err != nil
		w.batchProblem.Store(problemOf(err))
		select {
		case <-replaced:
		case <-retry:
		case <-w.retryRefused:
			now, _ = newest()
			w.forgetRefusals(now)
		case w.unchecked = <-pings:
		case <-ctx.Done():
			return
		}
	}
}

func (w *worker) catchUp(ctx context.Context, now *catalog.Snapshot) error {
	if err := w.checkModel(ctx, now); err != nil {
		return err
	}
	const passagesPerRead = 500
	var missing []search.Passage
	for some := range slices.Chunk(w.pending(now), passagesPerRead) {
		rest, err := w.load(ctx, some)
		if err != nil {
			return err
		}
		missing = append(missing, rest...)
	}
	if w.signature == nil {
		return nil // the first answer to a ping starts the next pass
	}
	for batch := range slices.Chunk(missing, embed.BatchSize) {
		if err := w.compute(ctx, batch); err != nil {
			return err
		}
	}
	return w.prune(ctx, now)
}

func (w *worker) passages(now *catalog.Snapshot) iter.Seq[search.Passage] {
	return func(yield func(search.Passage) bool) {
		for passage := range w.baseline.Passages() {
			if !yield(passage) {
				return
			}
		}
		now.Passages()(yield)
	}
}

// pending returns the passages without a vector. The baseline's come first, since no match can
// use meaning without them. The rest are shuffled, so that replicas share the work and do not repeat it.
func (w *worker) pending(now *catalog.Snapshot) (found []search.Passage) {
	for passage := range w.baseline.Passages() {
		if passage.Load() == nil {
			found = append(found, passage)
		}
	}
	skills := now.Unembedded()
	rand.Shuffle(len(skills), func(i, j int) { skills[i], skills[j] = skills[j], skills[i] })
	return append(found, skills...)
}

// forget empties the passages whose vectors are unwanted, so that they are embedded again.
func (w *worker) forget(now *catalog.Snapshot, unwanted func(*search.Vector) bool) {
	for passage := range w.passages(now) {
		if vector := passage.Load(); vector != nil && unwanted(vector) {
			passage.Store(nil)
		}
	}
	now.Reconsider()
}

// forgetRefusals lets refused texts be sent again:
// an endpoint that fails for a moment looks just like one that refuses them.
func (w *worker) forgetRefusals(now *catalog.Snapshot) {
	w.retryRefused = nil
	w.forget(now, func(v *search.Vector) bool { return !v.Usable() })
}

// load fills passages from the database, and returns those that it lacks.
func (w *worker) load(ctx context.Context, passages []search.Passage) (missing []search.Passage, err error) {
	ids := make([]string, len(passages))
	for i, passage := range passages {
		ids[i] = w.client.ID(passage.Texts()...)
	}
	stored, err := w.store.Vectors(ctx, ids)
	for i, passage := range passages {
		if values, ok := stored[ids[i]]; ok {
			passage.Store(search.NewVector(ids[i], values))
		} else {
			missing = append(missing, passage)
		}
	}
	return missing, err
}

// compute fills passages from the model.
// A refused one gets a vector without values, so that it is sent again only after a pause.
func (w *worker) compute(ctx context.Context, passages []search.Passage) error {
	passages, err := w.load(ctx, passages) // another replica may have done them by now
	if err != nil {
		return err
	}
	texts := make([][]string, len(passages))
	for i, passage := range passages {
		texts[i] = passage.Texts()
	}
	vectors, err := w.client.Documents(ctx, slices.Concat(texts...))
	if err != nil {
		w.askForPing(err)
		return err
	}
	made := make([]*search.Vector, len(passages))
	accepted := map[string][]float32{}
	for i := range passages {
		values := search.MeanVector(vectors[:len(texts[i])])
		vectors = vectors[len(texts[i]):]
		made[i] = search.NewVector(w.client.ID(texts[i]...), values)
		if made[i].Usable() {
			accepted[made[i].ID] = values
		} else {
			w.noteRefusal()
		}
	}
	if err := w.store.SaveVectors(ctx, accepted); err != nil {
		return err
	}
	for i, passage := range passages {
		passage.Store(made[i])
	}
	return nil
}

func (w *worker) noteRefusal() {
	if w.retryRefused != nil {
		return
	}
	if time.Since(w.refusedAt) > 2*w.refusedPause {
		w.refusedPause = 0 // those before it were embedded in the end
	}
	w.refusedAt = time.Now()
	w.refusedPause = min(time.Hour, max(2*time.Second, 2*w.refusedPause))
	w.retryRefused = time.After(w.refusedPause)
	w.log.Warn("the embeddings endpoint gave no vector for a text; its skill is found by words alone", "retry_in",
		w.refusedPause)
}

// checkModel drops the vectors if another model now answers to the name, as when llama.cpp is
// restarted with another file.
func (w *worker) checkModel(ctx context.Context, now *catalog.Snapshot) error {
	select {
	case w.unchecked = <-w.pings:
	default:
	}
	if w.unchecked == nil {
		return nil
	}
	id := w.client.ID(embed.PingText)
	stored, err := w.store.Vectors(ctx, []string{id})
	if err != nil {
		return err
	}
	signature := search.NewVector(id, w.unchecked)
	staleRows := differ(search.NewVector(id, stored[id]), signature)
	staleMemory := differ(w.signature, signature)
	if staleRows {
		w.log.Warn("the embeddings endpoint serves another model under the same name; embedding everything again")
		ours, _ := embed.SplitID(id)
		if err := w.store.DeleteVectors(ctx,
			func(id string) bool { model, _ := embed.SplitID(id); return model == ours }); err != nil {
			return err
		}
	}
	if staleRows || staleMemory {
		w.forget(now, func(*search.Vector) bool { return true })
	}
	if err := w.store.SaveVectors(ctx, map[string][]float32{id: w.unchecked}); err != nil {
		return err
	}
	w.signature = signature
	w.unchecked = nil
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
func (w *worker) prune(ctx context.Context, now *catalog.Snapshot) error {
	const skillsPerChange = 16
	changes := now.Position() - w.prunedAt
	if w.prunedAt > 0 && changes >= 0 && changes*skillsPerChange <= int64(now.View(skill.Viewer{}).Len()) {
		return nil
	}
	_, ping := embed.SplitID(w.signature.ID)
	wanted := map[string]bool{ping: true}
	for passage := range w.passages(now) {
		_, text := embed.SplitID(passage.Load().ID)
		wanted[text] = true
	}
	err := w.store.DeleteVectors(ctx, func(id string) bool { _, text := embed.SplitID(id); return !wanted[text] })
	if err == nil {
		w.prunedAt = now.Position()
	}
	return err
}
