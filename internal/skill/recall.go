package skill

import (
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

// MaxReasonLength bounds the reason for a recall or a deprecation, which agents are shown.
const MaxReasonLength = 500

// PurgeReason is that of the recall which a purge makes.
const PurgeReason = "it was purged"

// A Recall takes some of a skill's contents back. No route delivers those, and nobody can publish them again.
type Recall struct {
	SkillID string
	// Name, Location and State are the skill's now.
	Name string
	Location
	State State
	// Contents are those that were recalled together.
	Contents []RecalledContent
	Reason   string
	By       string
	At       time.Time
}

// RecalledContent is one content of a Recall, with the name and the revisions under which it was delivered.
type RecalledContent struct {
	ID        ContentID
	Name      string
	Revisions []int
}

// Covers reports whether a content is among the recalled ones.
func (r *Recall) Covers(id ContentID) bool {
	return slices.ContainsFunc(r.Contents, func(c RecalledContent) bool { return c.ID == id })
}

// Revisions returns the numbers of the recalled revisions, in order.
func (r *Recall) Revisions() []int {
	numbers := []int{}
	for _, c := range r.Contents {
		numbers = append(numbers, c.Revisions...)
	}
	slices.Sort(numbers)
	return numbers
}

// Names returns those under which the contents were delivered.
func (r *Recall) Names() (names []string) {
	for _, c := range r.Contents {
		names = append(names, c.Name)
	}
	return Distinct(names)
}

// QualifiedName finds the skill from anywhere.
func (r *Recall) QualifiedName() string { return r.Qualify(r.Name) }

// Whole reports whether the recall took the skill itself, from its first revision on, and nothing has replaced it.
func (r *Recall) Whole() bool {
	numbers := r.Revisions()
	return r.State.Recalled() && (len(numbers) == 0 || numbers[len(numbers)-1] == len(numbers))
}

// Message says what was recalled, by whom and why.
func (r *Recall) Message() string {
	what := Quote(r.QualifiedName()) + " was"
	if numbers := r.Revisions(); !r.Whole() && len(numbers) > 1 {
		what = fmt.Sprintf("%s of %s were", DescribeRevisions(numbers), Quote(r.QualifiedName()))
	} else if !r.Whole() && len(numbers) == 1 {
		what = DescribeRevisions(numbers) + " of " + what
	}
	return fmt.Sprintf("%s recalled by %s on %s: %s", what, r.By, r.At.Format(time.DateOnly), r.Reason)
}

// Err refuses a delivery.
func (r *Recall) Err() error { return &Error{Code: Recalled, Message: r.Message()} }

// DescribeRevisions words some numbers, as in "revisions 2, 3".
func DescribeRevisions(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.Itoa(number)
	}
	if len(numbers) == 1 {
		return "revision " + texts[0]
	}
	return "revisions " + ListNames(texts, len(texts))
}

// CleanReason returns the reason for a recall or a deprecation as one line.
func CleanReason(typed string) (string, error) {
	switch reason := OneLine(typed); {
	case !IsText(typed):
		return "", validateText("reason", typed)
	case reason == "":
		return "", Errorf(Invalid, "the reason is empty; it is shown to everyone who asks for the skill")
	case utf8.RuneCountInString(reason) > MaxReasonLength:
		return "", Errorf(TooLarge, "the reason is longer than %d characters", MaxReasonLength)
	default:
		return reason, nil
	}
}
