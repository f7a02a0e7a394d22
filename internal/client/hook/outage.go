package hook

import (
	"context"
	"errors"
	"fmt"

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

// fromCache answers a start, or a prompt, without the server. It fails with the outage if the cache has nothing.
func (r *reply) fromCache(ctx context.Context, prompt string, outage error) (string, error) {
	const share = 7 // of the patience, which leaves half of the reserve to spare
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.Patience/share)
	defer cancel()
	r.outage = true
	if version := r.KnownRecallsVersion(); version != "" {
		r.heedRecalls(ctx, &version)
	}
	list := r.LastList()
	if list != nil && list.Refused {
		return "", outage
	}
	var stock *cache.Stock
	if list == nil || prompt != "" {
		stock = r.Stock(ctx, list)
	}
	if list == nil {
		list = stock.List()
	}

	var text, refusal string
	var invoked *cache.Copy
	typed, input, _ := skill.SplitCommand(prompt)
	if slashToken().MatchString(prompt) {
		var err error
		if invoked, err = stock.Invoke(ctx, typed, outage); err != nil {
			refusal = refused(err.Error())
		}
	} else if prompt != "" {
		text = suggestions(r.newMatches(ctx, stock.Suggest(prompt)))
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
	notice := fmt.Sprintf(outageNotice, humanize.Time(list.CheckedAt))
	told := m.ToldOfOutage
	m.ToldOfOutage = true
	if told {
		notice = ""
	}
	if m.Listed || m.ListedFromCache {
		return notice
	}
	m.ListedFromCache = true
	shown := listingOf(list)
	shown.leaveOut(r.natives(ctx).Same(ctx, list.Skills, nil), list)
	return notice + shown.briefing(room-len(notice))
}
