package search

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// A disclaimer is the part of a description that says what the skill is not for.
var (
	// disclaimer finds the words that open one, or in its group the whole subject of "For X, see Y".
	disclaimer = lazy.Regexp(`(?i)\b(?:` +
		`(?:do ?n[o'’]?t|never|(?:should|must) ?n[o'’]?t(?: be)?|not to be|avoid) ` +
		`(?:us|trigger|invok|activat|load|appl)(?:e|ed|ing|y|ied)?(?: (?:it|this|the)(?: skill)?)?` +
		`(?::| (?:for|when|if|on|to|with|during)\b:?)` +
		`|not (?:(?:intended|meant|suitable|suited|designed|appropriate|needed|used) )?for[: ]` +
		`|(?:does ?n[o'’]?t|do not) (?:cover|handle|apply to)\b` +
		`|(?:when not to use|out of scope|excludes|anti-triggers?|skip):|(?-i:SKIP|Skip) (?:it |this |this skill |only )?(?:for|when|if)\b` +
		`|(?-i:NOT|Not) when\b` +
		`|for ([^.;:\n]{3,120}), (?:see (?:the )?[\w:-]+(?: skill)?|use [^.;\n]{1,60} instead|use the [\w:-]+ skill)(?:[.;]|$)` +
		`)`)
	// disclaimerEnd finds the end of a sentence, or a turn back to what the skill is for.
	disclaimerEnd = lazy.Regexp(`(?:[^.\s]{3}|[^.]\w\w|\W)[.!?](?:\s|$)|。|\n\s*\n|\n[A-Z]|\bunless\b|` +
		`\b(?:USE FOR|USE WHEN|TRIGGERS?|INVOKES|WHEN:)|[;,—] ?(?:but |only )?use (?:it |this )?(?:only )?(?:for|when)\b`)
	// disclaimerHeading starts a section of the body that lists what the skill is not for.
	disclaimerHeading = lazy.Regexp(`(?i)^#+\W*(?:when not to (?:use|apply)|(?:do not|don['’]t) use (?:this skill |it )?` +
		`(?:for|when|if)|out of scope|not for\b)`)
)

// disclaimerCues has a piece of every text that disclaimer finds. Few descriptions have one, and that pattern is slow.
var disclaimerCues = []string{
	"not", "n't", "n’t", " nt", "dont", "dnt", "tnt", "snt", "never", "avoid", "out of scope", "excludes",
	"anti-trigger", "skip", ", see ", ", use ",
}

// splitDescription moves a description's disclaimers out of it, so that they repel a task and do not attract it.
func splitDescription(text string) (description, notFor string) {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(disclaimerCues, func(cue string) bool { return strings.Contains(lower, cue) }) {
		return text, ""
	}
	var kept, disclaimed []string
	for {
		found := disclaimer().FindStringSubmatchIndex(text)
		if found == nil {
			return strings.Join(append(kept, text), ""), strings.Join(disclaimed, "\n")
		}
		before, rest := text[:found[0]], text[found[1]:]
		kept = append(kept, before)
		if isPointer := found[2] >= 0; !isPointer {
			end := disclaimerLength(rest, strings.Count(before, "(") > strings.Count(before, ")"))
			disclaimed = append(disclaimed, strings.TrimSpace(rest[:end]))
			rest = rest[end:]
		} else if startsSentence(before) {
			disclaimed = append(disclaimed, text[found[2]:found[3]])
		} else { // as in "Use for invoices, see below", so only its first word is passed over
			kept = append(kept, text[found[0]:found[2]])
			rest = text[found[2]:]
		}
		text = rest
	}
}

func startsSentence(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ".;!\n")
}

func disclaimerLength(text string, inBrackets bool) int {
	if end := strings.IndexByte(text, ')'); inBrackets && end >= 0 {
		return end
	}
	found := disclaimerEnd().FindStringIndex(text)
	if found == nil {
		return len(text)
	}
	if stop := strings.LastIndexAny(text[found[0]:found[1]], ".!?"); stop >= 0 {
		return found[0] + stop + 1
	}
	return found[0]
}
