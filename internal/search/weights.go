package search

// The weights were fitted to the public query sets that docs/matching.md describes.
// `make bench` shows what a change to one does.

const (
	nameField = iota
	descriptionField
	exampleField
	leadField
	headingField
	bodyField
)

// fields gives what one mention is worth, how far that is diluted in a field
// longer than usual (0 not at all, 1 in proportion), and the usual length.
var fields = [...]struct {
	label                          string
	weight, lengthBias, usualWords float64
}{
	nameField:        {"name", 24, 0.7, 3},          // the few words that the author chose for the subject
	descriptionField: {"description", 4.5, 0.9, 25}, // written to be matched, but sometimes stuffed
	exampleField:     {"examples", 2, 0.5, 12},      // each is a field of its own; most of its words are details
	leadField:        {"body", 2.7, 0.25, 80},       // the opening says what the skill is for
	headingField:     {"body", 4.2, 0.25, 45},       // a heading names a thing that the skill does
	bodyField:        {"body", 1, 0.95, 700},
}

// kinds gives each kind of term its weight, the root of the frequency at which
// it earns half of that, and how steeply it gains from being rare.
var kinds = [...]struct{ weight, saturation, rarityPower float64 }{
	stem: {1, 5, 1.45},       // most of a task's words are filler, so the rare ones must decide
	form: {0.2, 3.5, 0.7},    // stems merge "general" with "generate"
	pair: {0.08, 0.25, 0.45}, // nearly every pair is rare, and one mention says it all
}

const (
	// maxTaskBytes bounds the work that a pasted file can cause.
	maxTaskBytes = 32 << 10
	// leadBytes is a title and a first paragraph.
	leadBytes = 300
	// A body longer than shortBodyBytes holds more words by chance, and loses by the power lengthPenalty.
	shortBodyBytes, lengthPenalty = 2000, 0.1
	// topicBoost doubles a term that is in the name of every document that holds it.
	topicBoost = 1
	// People state the subject first and the details after:
	// the first word gains openingBoost, and that halves in openingWords.
	openingBoost, openingWords = 0.6, 5
	// repeatPower lets a repeated word count for more, without letting a pasted log drown the request.
	repeatPower = 0.27

	// unseenDocuments are counted as if the index held them, or no word of a tiny library could be rare.
	unseenDocuments = 8
	// taskLengthPower discounts a score by the task's total weight, since a long task meets more words by chance.
	taskLengthPower = 0.4
	// evenScore has a confidence of one half. About 3 in 100 off-topic requests reach it among 100 skills.
	evenScore = 0.5
	// DefaultFloor is the least confidence worth showing to an agent.
	DefaultFloor = 0.5
	// A typed prompt is offered weaker candidates too,
	// since a wrong one costs an agent a line and a miss costs the whole skill.
	// About 1 in 12 prompts that need no skill reaches these floors, which are for long prompts and for short ones.
	typedFloor, shortTypedFloor = 0.42, 0.22

	// A request nearer to not_for keeps maxNotForFactor of its score if barely so,
	// and minNotForFactor if only not_for fits.
	minNotForFactor, maxNotForFactor = 0.1, 0.6
	// By meaning it must be nearer by notForMargin, since a short task is nearer to any short text than to a long one.
	notForMargin = 0.15
	// A document that is named after what the task forbids keeps forbiddenFactor of its score.
	forbiddenFactor = 0.4
	// In a search, what is forbidden still hints at the subject, so its words keep forbiddenShare of their weight.
	forbiddenShare = 0.5
	// If one everyday word earns more than loneShare of a prompt's score, its confidence is at most loneConfidence.
	loneShare, loneConfidence = 0.7, 0.49

	// passageBytes is how much of a document is embedded: about what a small model reads.
	passageBytes = 1000
	// Meaning's share of a score runs from minMeaning, where the model read little of each
	// document and words know better, to maxMeaning, where it read all.
	minMeaning, maxMeaning = 0.17, 0.6
	// As the best score by words falls from sureScore to 0, meaning takes over,
	// so that a pure paraphrase can pass the floor.
	sureScore = 0.42
	// nearnessWorth puts nearness on the scale of words, so that off-topic requests pass the floor no more often.
	nearnessWorth = 1.15
	// maxStretch is a little more than E5 needs, whose tasks and documents have different prefixes.
	maxStretch = 1.4
	// sameCosine is reached only by texts that a model cannot tell apart.
	sameCosine = 0.999
)

// A short task is one as people type it to an agent: "review my PR".
// These hold in full up to shortStems words that count, and fade out by longStems.
const (
	shortStems, longStems = 5, 11
	// shortUnseen takes the place of unseenDocuments:
	// with so few words, one that a small library happens to lack must not decide.
	shortUnseen = 1000
	// shortSharpness raises impacts to a power,
	// so that a word in a name or a description outweighs some that a long body holds by chance.
	shortSharpness = 1.7
	// A gain puts the result on the scale of longer tasks.
	searchGain, typedGain = 1.4, 1.35
	// A typed prompt is discounted only for its weight above typedWeight, or one vague word of chatter would score
	// as if it said everything. A search always is: its word or two are meant as a subject.
	typedWeight, typedLengthPower = 3, 0.8
	// crowdPower lowers a typed prompt's scores in a large library, where chatter meets more documents by chance.
	crowdPower = 0.15
	// These are the weights, in a typed prompt, of an everyday word, and of filler or a number.
	// A small library cannot show that "list" is common and "fuzz" is not.
	everydayShare, typedFillerShare = 0.42, 0.2
	// impliedShare is the weight of a word that the shorthand implies, and fillerShare that of filler.
	impliedShare, fillerShare = 1, 0.3
)

// Meaning, for a typed prompt.
const (
	// typedWordsShare is how much the words count beside nearness.
	typedWordsShare = 0.6
	// Every score moves by chatterWorth times how far the prompt's nearness to chatter lies below usualChatter,
	// which is about that of a real task. That nearness is the mean for the nearestChatter nearest prompts.
	chatterWorth, usualChatter, nearestChatter = 0.8, 0.2, 3
	// crowdCost is what a score loses in an endless library, where some document is near to anything.
	crowdCost = 0.15
)

// Examples.
const (
	// A word in several of a document's examples is its subject: its frequency rises by this power.
	recurrencePower = 1.5
	// Examples let a document meet more tasks by chance.
	// It loses by this power of how much they add to it, so that it crowds out no other.
	dilutionPower = 0.3
	// An example earns nearExampleWorth as its likeness to the task rises from minLikeness to 1.
	nearExampleWorth, minLikeness = 0.6, 0.45
	// examplesPull is how far a cosine moves towards that with the mean of the examples, if that is higher.
	examplesPull = 0.6
	// minTypedLikeness is higher, since chatter often shares its one word with some short example.
	minTypedLikeness = 0.8
)
