package search

import "iter"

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

func (s *stranger) Document() Document { return Document{Name: s.name, Description: s.description} }

// Baseline learns what cosine a model gives to unrelated texts: near 0 for some models, and 0.75
// for others. Fixed texts measure it, since a library may be tiny or all on one subject.
// The zero value is ready to have its passages embedded.
type Baseline struct{ cells [len(strangers)]cell }

// Passages yields the texts that the baseline needs vectors for.
func (b *Baseline) Passages() iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		for i := range strangers {
			if !yield(Passage{cell: &b.cells[i], Item: &strangers[i]}) {
				return
			}
		}
	}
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
