package search

const (
	nameField = iota
	descriptionField
	leadField
	bodyField
)

var fields = [...]struct {
	label                          string
	weight, lengthBias, usualWords float64
}{
	nameField:        {"name", 12, 0.6, 3},
	descriptionField: {"description", 4, 0.7, 25},
	leadField:        {"body", 1.5, 0.5, 80},
	bodyField:        {"body", 1, 0.9, 700},
}

var (
	leadBytes      = 300.0
	saturation     = 5.0
	pairWeight     = 0.35
	repeatPower    = 0.3
	idfPower       = 1.0
	prior          = 0.5
	notForLeast    = 0.1
	notForMost     = 0.6
	lenPower       = 0.5
	sizePower      = 0.5
	half           = 1.0
	posDecay       = 0.5
	presence       = 0.1
	shortBodyBytes = 2000.0
	lengthPenalty  = 0.05
	topicPrior     = 0.05
	kinds          = [...]struct{ weight, saturation, rarityPower, topic float64 }{{1, 4, 1.2, 3}, {.5, 4, 1, 0}, {.45, 1, 1, 0}}
	tfPower        = 1.0
	pairSat        = 1.0
	burst          = 0.3
	burstPrior     = 3.0
	caps           = 1.2
	pairIdf        = 0.0
	cover          = 0.0
)

const maxTaskBytes = 32 << 10
const DefaultFloor = 0.3
