package hook

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	outageNotice = "The Skillgraph registry cannot be reached, so its skill list is the last known one, checked %s. " +
		"`skillgraph get NAME` still gives the skills that are cached on this machine.\n"
	outageOver = "The Skillgraph registry can be reached again. This list replaces the last, " +
		"so get a skill again before you rely on it.\n"
)

// isOutage reports whether the server could not be asked, or was silent until the hook's time was up.
func isOutage(err error) bool {
	return client.IsOutage(err) || errors.Is(err, context.DeadlineExceeded)
}

func causeOf(outage error) string {
	if errors.Is(outage, context.DeadlineExceeded) {
		return "the registry did not answer in time"
	}
	return skill.Brief(outage.Error(), problemLength)
}

// withReserve returns a context for work on this machine, which may go on for a while after the requests have ended.
func (r *reply) withReserve(requests context.Context) (context.Context, context.CancelFunc) {
	const share = Patience / (Reserve / 2) // so that more patience gives more of this time too
	deadline, _ := requests.Deadline()
	return context.WithDeadline(context.WithoutCancel(requests), deadline.Add(r.Patience/share))
}

// orFromCache returns what ask does, or in an outage what the cache has for a prompt, which may be empty.
func (r *reply) orFromCache(ctx context.Context, prompt string, ask func() (string, error)) (string, error) {
	local, cancel := r.withReserve(ctx)
	defer cancel()
	copies := r.Cache
	stock := sync.OnceValue(func() *cache.Stock { return copies.Stock(local, copies.LastList()) })
	if prompt != "" {
		// Reading a large cache takes a while, so it begins while a silent server has its last moments.
		deadline, _ := ctx.Deadline()
		early := time.AfterFunc(max(time.Until(deadline)-Reserve, Reserve/4), func() { stock() })
		defer early.Stop()
	}
	text, err := ask()
	if isOutage(err) {
		return r.fromCache(local, prompt, stock, err)
	}
	r.memory.ToldOfOutage = false // the next one is news again
	return text, err
}

// fromCache answers without the server. It fails with the outage if the cache has nothing.
func (r *reply) fromCache(
	ctx context.Context, prompt string, stock func() *cache.Stock, outage error,
) (string, error) {
	r.outage = outage
	if version := r.KnownRecallsVersion(); version != "" {
		r.heedRecalls(ctx, &version)
	}
	list := r.LastList()
	if list != nil && list.Refused {
		return "", outage
	}
	if list == nil {
		list = stock().List()
	}

	var text, refusal string
	var invoked *cache.Copy
	typed, input, _ := skill.SplitCommand(prompt)
	if slashToken().MatchString(prompt) {
		var err error
		if invoked, err = stock().Invoke(ctx, typed, outage); err != nil {
			refusal = refused(err.Error())
		}
	} else if prompt != "" {
		text = suggestions(r.newMatches(ctx, stock().Suggest(prompt)))
	}
	if list.Total > 0 {
		text = join(r.lastKnown(ctx, list, r.roomForList(text+refusal, invoked != nil)), text)
	}
	if invoked != nil {
		r.Leave(skill.UseEvent{Kind: skill.Invoked, Skill: invoked.ID, Revision: invoked.Number})
		text = join(text, directive(invoked.Delivery, input, r.roomForDirective(text)))
	}
	if text+refusal == "" {
		return "", outage
	}
	return join(text, refusal), nil
}

// lastKnown tells the conversation of the outage once, and gives it the list if it has none.
func (r *reply) lastKnown(ctx context.Context, list *cache.List, room int) string {
	m := r.memory
	notice := ""
	if !m.ToldOfOutage {
		m.ToldOfOutage = true
		notice = fmt.Sprintf(outageNotice, humanize.Time(list.CheckedAt))
		r.notice = "Skillgraph is working from its cache: " + causeOf(r.outage)
	}
	if m.Listed || m.ListedFromCache {
		return notice
	}
	m.ListedFromCache = true
	shown := listingOf(list)
	shown.leaveOut(r.natives(ctx).Same(ctx, list.Skills, nil), list)
	return notice + shown.briefing(room-len(notice))
}
