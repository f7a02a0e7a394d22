package search

import (
	"iter"
	"slices"
	"sync"
)

// strangers are made-up skills on subjects far from one another, so that any task is unrelated to nearly all.
var strangers = [...]stranger{
	{"sourdough-baking", "Feed a starter, then shape and bake a loaf of bread."},
	{"bicycle-repair", "Use when a tyre is flat, a chain slips or the brakes need adjusting."},
	{"tide-tables", "Look up high and low water for a harbour and plan a safe departure."},
	{"printer-drivers", "Install and troubleshoot drivers for office printers and scanners."},
	{"choir-rehearsal", "Plan warm-ups and sectional practice for an amateur choir."},
	{"customs-forms", "Fill in the declarations that a parcel needs to cross a border."},
	{"fossil-labels", "Catalogue museum specimens by period, site and collector."},
	{"beehive-inspection", "Check a colony for its queen, its stores and signs of disease."},
	{"chess-endgames", "Explain how to win or hold rook and pawn endings."},
	{"warehouse-shifts", "Draw up a weekly rota that covers every loading dock."},
	{"latin-verbs", "Conjugate verbs and quiz a student on their tenses."},
	{"telescope-alignment", "Collimate the mirrors and point the mount at the pole."},
	{"tape-backups", "Rotate, label and verify the cartridges of a tape library."},
	{"knitting-patterns", "Convert a sweater pattern to another size or weight of yarn."},
	{"dental-reminders", "Send patients a notice before their next check-up."},
	{"elevator-permits", "Track the inspections and certificates of a building's lifts."},
}

type stranger struct{ name, description string }

// Baseline learns what cosine a model gives to unrelated texts: near 0 for some models, and 0.75
// for others. Fixed texts measure it, since a library may be tiny or all on one subject.
// It also holds the vectors of chatter. The zero value is ready to have its passages embedded.
type Baseline struct {
	cells       [len(strangers)]cell
	makeChatter sync.Once
	chatter     []cell
}

func (b *Baseline) chatterCells() []cell {
	b.makeChatter.Do(func() { b.chatter = make([]cell, len(chatter())) })
	return b.chatter
}

// Passages yields the texts that the baseline needs vectors for.
func (b *Baseline) Passages() iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		for i, s := range strangers {
			document := Document{Name: s.name, Description: s.description}
			if !yield(Passage{cell: &b.cells[i], fixed: document.Passage()}) {
				return
			}
		}
		for i, prompt := range chatter() {
			if !yield(Passage{cell: &b.chatterCells()[i], fixed: prompt}) {
				return
			}
		}
	}
}

// chatterCosine is a task's mean cosine with the chatter that is nearest to it.
// It is not ok until the model has seen all chatter.
func (b *Baseline) chatterCosine(task *Vector) (mean float64, ok bool) {
	var nearest [nearestChatter]float64 // in rising order
	cells := b.chatterCells()
	for i := range cells {
		vector := cells[i].Load()
		if vector == nil {
			return 0, false
		}
		if cosine, _ := task.Cosine(vector); cosine > nearest[0] {
			nearest[0] = cosine
			slices.Sort(nearest[:])
		}
	}
	for _, cosine := range nearest {
		mean += cosine / nearestChatter
	}
	return mean, true
}

// Cosine is a task's mean cosine with unrelated texts. It is not ok until the
// model has seen every passage, nor if its vectors had another width than the task's.
func (b *Baseline) Cosine(task *Vector) (mean float64, ok bool) {
	count := 0
	for i := range b.cells {
		vector := b.cells[i].Load()
		if cosine, ok := task.Cosine(vector); ok {
			mean += cosine
			count++
		} else if vector == nil || vector.Usable() {
			return 0, false
		}
	}
	return mean / float64(max(count, 1)), true
}

// stretch makes up for a model that keeps tasks apart from documents, so that no task comes near a cosine of 1.
// It compares a task's distance from unrelated texts with their distance from one another.
func (b *Baseline) stretch(unrelated float64) float64 {
	var distance, pairs float64
	for i := range b.cells {
		for j := range i {
			if cosine, ok := b.cells[i].Load().Cosine(b.cells[j].Load()); ok {
				distance = distance + 1 - cosine
				pairs++
			}
		}
	}
	if distance <= 0 {
		return maxStretch
	}
	return min(maxStretch, (1-unrelated)*pairs/distance)
}
