package search

import (
	"slices"
	"strings"
	"sync"
)

// stopWords say nothing of a task's subject: grammar, the halves of contractions, and courtesies.
var stopWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a about above after again against all also am an and any are as at be because been before being below
		between both but by can could did do does doing down during each either few for from further had has have
		having he her here hers him his how i if in into is it its itself just may me might more most much must my
		myself no nor not of off on once only onto or other our ours out over own same shall she should so some such
		than that the their theirs them then there these they this those through to too under until up upon us very
		via was we were what when where whether which while who whom whose why will with within without would you
		your yours yourself
		s t d m ll re ve don doesn didn isn aren wasn won couldn shouldn wouldn
		please thanks thank hello hi hey ok okay yes want need like let help`) {
		words[word] = true
	}
	return words
}()

// fillerWords are those of any conversation. They can name a subject, so they count, but for less.
const fillerWords = `
	class code command comment commit delete file folder function import line log method
	print push remove rename revert string type undo update value variable
	able actually add again ahead already alright also anything ask assist available awesome back bad best better
	big bit call cant carry case change check come comprehensive continue cool correct current currently day
	detail detailed didnt different doesnt done dont easy else end everything exactly find fine first follow
	forget get give go gonna good got gotta great guess happen hmm idea im include information instead interested
	isnt ive keep kind know last later leave less lets lgtm line little lol long look lot make maybe mean mind
	move nah name never new next nice nope nothing now np number old one option part perfect pls plz possible
	previous probably proceed provide put quick quite ready really related rest right run said say second see seem
	send set show similar simple skip small something sorry sound specific specifically start still stop stuff
	sure take tell thats thing think thx time today try turn two ty u understand ur use various w wait wanna way
	well whats wont work wrong yeah yep yet`

// filler holds their stems and their forms.
var filler = sync.OnceValue(func() map[term]bool { return termSet(fillerWords) })

func termSet(words string) map[term]bool {
	terms := map[term]bool{}
	for word := range strings.FieldsSeq(words) {
		analyzed := analyze(word)
		terms[analyzed.stem], terms[analyzed.form] = true, true
	}
	return terms
}

// stopCharacters are Chinese pronouns and particles. Dropping them also marks where words end.
const stopCharacters = "的了我你您他她它们們这這那是在和与與或把被请請帮幫吗嗎呢吧啊个個给給"

// stopEndings reports whether a run of hiragana is a polite or verbal ending.
func stopEndings(run string) bool {
	return slices.ContainsFunc([]string{"ください", "ます", "です", "たい", "する", "して", "ました"}, func(ending string) bool {
		return strings.HasSuffix(run, ending)
	})
}
