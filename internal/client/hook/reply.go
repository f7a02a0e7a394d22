package hook

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/native"
	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A reply is the answer to one event in the making.
type reply struct {
	Hook
	event  *harness.Event
	memory *memory
	// fresh says that the conversation has nothing in it yet.
	fresh bool
	// recalled is what it must stop following, which comes before all else. recalledNames are those skills.
	recalled      string
	recalledNames []string
	prefetch      cache.Prefetch
	// warnings say what in the project's files has no effect.
	warnings []string
	// notice is for the person, where the harness can show them something.
	notice string
	// outage is set once the server is not to be asked again in this event.
	outage error
	// found is nil until the agent's own skills have been looked for.
	found *native.Skills
}

// answer keeps to the scope of the event's project. If that cannot be served it offers no skill, and says why.
func (r *reply) answer(ctx context.Context, e *harness.Event) (text string, err error) {
	if e.Occasion == harness.Started {
		r.memory.restart(e.Source)
	} else if r.memory.Compaction.wasCompacted() {
		r.memory.restart("compact")
	}
	if m := &r.memory.Recalls; m.Since.IsZero() {
		// One that is resumed without its memory may hold any skill.
		r.fresh = e.Occasion == harness.Started && e.Source != "resume" && e.Source != "compact"
		m.Since = time.Now()
		if !r.fresh && e.Occasion == harness.Started {
			m.Since = m.Since.Add(-conversationKept)
		}
	}
	if e.Occasion == harness.Started && r.Harness.ListsAtPrompt {
		return "", nil
	}
	if err := r.enter(e.Dir); err != nil {
		r.heedRecalls(ctx, nil)
		return r.memory.tellOnce(brokenProject, err.Error()), err
	}
	r.memory.Recalls.noteScope(r.Client.Scope())
	moved := r.memory.enter(r.Client.ScopeKey())
	text, err = r.ask(ctx, e)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.InScope {
		r.RefuseList()
		r.heedRecalls(ctx, nil)
		return r.memory.tellOnce(brokenProject, err.Error()), err
	} else if client.HasCode(err, skill.Unauthenticated) {
		return r.askToLogIn(err), err
	} else if err != nil {
		return "", err
	}
	if moved && text != "" {
		text = scopeChanged + text
	}
	return join(r.memory.tellOnce(doubtfulProject, strings.Join(skill.Distinct(r.warnings), "\n")), text), nil
}

// ask answers from the server, or in an outage from the cache.
func (r *reply) ask(ctx context.Context, e *harness.Event) (string, error) {
	if e.Occasion != harness.Prompted {
		return r.orFromCache(ctx, "", func() (string, error) { return r.open(ctx, r.listBytes()) })
	}
	prompt := r.unexpanded(e)
	return r.orFromCache(ctx, prompt, func() (string, error) { return r.prompt(ctx, prompt) })
}

// askToLogIn tells the conversation once that the token is missing or has ended.
func (r *reply) askToLogIn(refusal error) string {
	notice := "Skillgraph offers no skills until you log in. In a terminal, run: skillgraph login " +
		shellquote.Join(r.Client.URL())
	text := r.memory.tellOnce(loggedOut, notice+"\nThe server said: "+refusal.Error())
	if text != "" {
		r.notice = notice
	}
	return text
}

const (
	loggedOut       = "Tell the user this once, and go on without skills. Do not log in for them:\n"
	brokenProject   = "Skillgraph offers no skills here until this is mended. Tell the user, and go on without them:\n"
	doubtfulProject = "Tell the user of this in the project's choice of skills:\n"
	scopeChanged    = "The project's choice of skills has changed. This list replaces the last, so get a skill again before you rely on it.\n"
	refusedCommand  = "The skill that the user invoked cannot be run. Do not follow it from memory or from a copy. Tell them:\n"
	// problemLength bounds what is said of a project's files.
	problemLength = 600
)

// listBytes leaves room for what is said of the project.
func (r *reply) listBytes() int {
	if r.Client.Scope() == nil {
		return r.Harness.ListBytes
	}
	return r.Harness.ListBytes - problemLength
}

// roomForList is what a prompt's answer has left for the list, beside some text and perhaps a skill to run.
func (r *reply) roomForList(text string, invoked bool) int {
	room := r.listBytes() - len(r.recalled) - len(text)
	if invoked {
		return room / 2
	}
	return room
}

// roomForDirective is what it has left for a skill to run, after some text.
func (r *reply) roomForDirective(text string) int {
	return r.Harness.ContextBytes - (r.Harness.ListBytes - r.listBytes()) - len(r.recalled) - len(text) - 2
}

func refused(reason string) string {
	return refusedCommand + skill.Brief(reason, 2*problemLength) + "\n"
}

func (r *reply) enter(dir string) error {
	if r.Project == nil {
		return nil
	}
	found, err := r.Project(dir)
	if err == nil {
		r.Client = found.Connect(r.Client, func(warning string) { r.warnings = append(r.warnings, warning) })
	}
	return err
}

func (r *reply) startPrefetch() {
	if r.Background == nil || r.prefetch.Empty() {
		return
	}
	if file, err := r.Announce(r.prefetch); err != nil || r.Background(file) != nil {
		r.Withdraw(r.prefetch, file)
	}
}

// open returns the skill list, for a conversation that has not had it.
func (r *reply) open(ctx context.Context, room int) (string, error) {
	const shortestName = 12 // with its comma; the list never shows more skills than the budget has room to name
	const shortRow = 80     // nor does it describe more than it has room for
	response, err := client.OpenConversation(ctx, r.Client, r.Client.Scope(),
		min(client.MaxPage, r.Harness.ListBytes/shortestName), r.Harness.ListBytes/shortRow)
	if err != nil {
		return "", err
	}
	told := len(r.recalled)
	r.heedRecalls(ctx, &response.RecallsVersion)
	room -= len(r.recalled) - told
	list := &response.Skills
	m := r.memory
	// A resumed conversation holds skills as they were, so its next prompt announces what changed meanwhile.
	m.Listed = true
	if m.Digest == "" {
		m.Digest, m.Mark = list.ContentDigest, list.Mark
	}
	r.wantLibrary(list.TotalCount, list.ContentDigest)
	r.prefetch.Usage = r.Agent != "" && r.HasUnreported()
	opening := ""
	if m.ListedFromCache {
		opening, m.ListedFromCache = outageOver, false
	}
	return opening + r.listingFor(ctx, response).briefing(room-len(opening)), nil
}

func (r *reply) wantList(skills int) {
	r.prefetch.List = r.prefetch.List || r.Background != nil && r.ClaimList(skills)
}

func (r *reply) wantLibrary(skills int, digest string) {
	r.prefetch.Library = r.prefetch.Library || r.Background != nil && r.ClaimLibrary(skills, digest)
}

func (r *reply) prompt(ctx context.Context, prompt string) (string, error) {
	use := r.Use()
	if use != nil {
		use.Offered = slices.Concat(r.memory.Matched, r.memory.Hinted, r.memory.Native)
		r.prefetch.Usage = r.HasUnreported()
	}
	c := r.Client
	isCommand := slashToken().MatchString(prompt)
	if !isCommand {
		prompt = search.WithoutHostText(prompt) // before a cut can part a tag from its end
	}
	response, err := client.CheckPrompt(ctx, c, c.Scope(), excerpt(prompt), isCommand,
		string(r.Audience), c.Project().Floor, use)
	if err != nil {
		return "", err
	}
	r.heedRecalls(ctx, &response.RecallsVersion)
	r.wantLibrary(response.Skills.TotalCount, response.Skills.ContentDigest)
	offers := r.suggest(ctx, response.Suggestions)
	text := join(r.news(ctx, response.Skills), offers)
	invoked := response.Turn.Skill
	if !r.memory.Listed {
		list, _ := r.open(ctx, r.roomForList(text, invoked != nil)) // tried again at the next prompt
		text = join(list, text)
	} else if _, current := r.CheckList(response.Skills.ContentDigest); !current {
		r.wantList(response.Skills.TotalCount)
	}
	typed, input, _ := skill.SplitCommand(prompt)
	if isCommand {
		r.NoteCommand(typed, invoked)
	}
	if refusal := response.Turn.Refusal; refusal != nil {
		return join(text, refused(*refusal)), nil
	}
	if invoked == nil {
		return text, nil
	}
	kept, err := r.Keep(ctx, invoked)
	if err != nil {
		return "", err
	}
	if kept.Problem != nil {
		r.prefetch.Names = append(r.prefetch.Names, invoked.QualifiedName)
	}
	return join(text, directive(kept.Delivery, input, r.roomForDirective(text))), nil
}

func (r *reply) suggest(ctx context.Context, matches []client.Suggested) string {
	sure, weak := r.newMatches(ctx, matches)
	for _, s := range slices.Concat(sure, weak) {
		if !r.Holds(s) {
			r.prefetch.Names = append(r.prefetch.Names, s.Name)
		}
	}
	return suggestions(sure, weak)
}

// news says how the list changed since the conversation last heard. Copies that this outdates are fetched again.
func (r *reply) news(ctx context.Context, list client.CheckPromptSkillsSkillList) (text string) {
	m := r.memory
	if m.Digest == "" {
		return ""
	}
	if m.Digest != list.ContentDigest {
		changes := r.changesSince(ctx, m.Mark)
		if changes != nil && !r.prefetch.Library {
			outdated := slices.DeleteFunc(slices.Concat(changes.Changed, changes.Removed), func(name string) bool {
				return !r.Has(name)
			})
			r.prefetch.Names = append(r.prefetch.Names, outdated[:min(len(outdated), cache.SmallLibrary)]...)
		}
		text = announcement(changes, list.Version)
		m.Listed = m.Listed && changes != nil // without their names, only the whole list tells of new skills
	}
	m.Digest, m.Mark = list.ContentDigest, list.Mark
	return text
}

// slashToken finds a leading /token, which a path is not.
var slashToken = lazy.Regexp(`^\s*/[^\s/\\]+(\s|$)`)

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// excerpt keeps the start and the end of a long paste. The server would rank no more, and the upload has to be quick.
func excerpt(prompt string) string {
	const half = 16 << 10
	if len(prompt) <= 2*half {
		return prompt
	}
	return strings.ToValidUTF8(prompt[:half]+"\n…\n"+prompt[len(prompt)-half:], "")
}

// changesSince is nil if the server cannot say, and the change is then announced without names.
func (h Hook) changesSince(ctx context.Context, mark string) *client.NamedChanges {
	response, err := client.ChangesSince(ctx, h.Client, h.Client.Scope(), mark)
	if err != nil {
		return nil
	}
	return response.SkillsChangedSince
}
