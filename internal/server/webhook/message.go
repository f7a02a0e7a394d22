package webhook

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A message is the body of a request. It never holds a skill's content, a note or a comment.
type message struct {
	// ID is the same for every try. It holds the whole mark, since positions repeat after a backup is restored.
	ID   string `json:"id"`
	Type string `json:"type"`
	// Text is what Slack shows.
	Text       string     `json:"text"`
	Timestamp  time.Time  `json:"timestamp"`
	Actor      string     `json:"actor"`
	Collection string     `json:"collection"`
	Proposals  []proposal `json:"proposals"`
	Report     *report    `json:"report,omitempty"`
}

type report struct {
	ID       string `json:"id"`
	SkillID  string `json:"skillId"`
	Skill    string `json:"skill"`
	Revision int    `json:"revision"`
	Text     string `json:"text"`
	URL      string `json:"url,omitempty"`
}

type proposal struct {
	ID     string              `json:"id"`
	Title  string              `json:"title"`
	Kind   skill.ProposalKind  `json:"kind"`
	Name   string              `json:"name"`
	Author string              `json:"author"`
	State  skill.ProposalState `json:"state"`
	Batch  string              `json:"batch,omitempty"`
	URL    string              `json:"url,omitempty"`
}

var verbs = map[skill.Action]string{
	skill.Created: "opened", skill.Updated: "updated", skill.Commented: "commented on",
	skill.ChangesRequested: "asked for changes to",
	skill.Approved:         "approved", skill.Rejected: "rejected", skill.Withdrawn: "withdrew", skill.Purged: "purged",
}

// slack keeps a name from becoming a link, or a mention of the whole channel.
var slack = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func newMessage(hook *skill.Webhook, events []skill.ProposalEvent, publicURL string) message {
	first := events[0]
	mark := first.Mark // unlike a position, it does not come again after a recovery
	m := message{
		ID: hook.ID + "_" + mark.String(), Type: "proposal." + strings.ToLower(string(first.Action)),
		Timestamp: first.At, Actor: first.Actor, Collection: first.Proposal.Collection.Name(),
	}
	for _, e := range events {
		p := e.Proposal
		item := proposal{
			ID: p.ID, Title: p.Title(), Kind: p.Kind, Name: p.Name, Author: p.Author, State: p.State, Batch: p.Batch,
		}
		if publicURL != "" {
			item.URL = publicURL + "/proposals/" + p.ID
		}
		m.Proposals = append(m.Proposals, item)
	}
	m.Text = slack.Replace(m.summary(verbs[first.Action]))
	return m
}

func (m message) summary(verb string) string {
	const maxLines = 10
	var lines []string
	for _, p := range m.Proposals[:min(maxLines, len(m.Proposals))] {
		lines = append(lines, fmt.Sprintf("%s (%s)", p.Title, cmp.Or(p.URL, "skillgraph proposal show "+p.ID)))
	}
	if len(m.Proposals) == 1 {
		return fmt.Sprintf("%s %s a proposal to %s", m.Actor, verb, lines[0])
	}
	if more := len(m.Proposals) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%s %s %d proposals in %s:\n• %s", m.Actor, verb, len(m.Proposals), m.Collection,
		strings.Join(lines, "\n• "))
}

func newReportMessage(hook *skill.Webhook, event *skill.ReportEvent, publicURL string) message {
	r := event.Report
	item := &report{ID: r.ID, SkillID: r.SkillID, Skill: r.SkillName(), Revision: r.Revision, Text: r.Text}
	if publicURL != "" {
		item.URL = publicURL + "/skills/" + r.SkillID
	}
	summary := fmt.Sprintf("%s reported a problem in revision %d of %s (%s): %q", r.Author, r.Revision, item.Skill,
		cmp.Or(item.URL, "skillgraph usage "+r.SkillID), r.Text)
	return message{
		ID: hook.ID + "_" + event.String(), Type: "report.created", Text: slack.Replace(summary),
		Timestamp: r.CreatedAt, Actor: r.Author, Collection: r.Collection.Name(), Proposals: []proposal{}, Report: item,
	}
}
