package publish

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// SaveRule stores a rule, and gives its new text to the skills that use it.
func (p Tx) SaveRule(rule *skill.Rule, action skill.Action) error {
	if err := p.Definitions.SaveRule(rule, action); err != nil {
		return err
	}
	return p.RepublishUsers(rule.ID)
}

// RepublishUsers makes a revision or a proposal, by whoever changed a rule, for each live skill that uses it.
func (p Tx) RepublishUsers(rule string) error {
	ids, err := p.SkillsUsingRule(rule)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = p.republish(ids[i], rule)
	}
	return err
}

func (p Tx) republish(id, rule string) error {
	sk, err := p.Skill(id)
	if err != nil {
		return err
	}
	reviewed, err := p.IsReviewed(sk.Location)
	switch {
	case err != nil:
		return err
	case reviewed:
		return p.proposeRule(sk, rule, p.Actor())
	}
	return p.Publish(sk, *sk, skill.RuleChanged, nil)
}

// proposeRule keeps one proposal that gives a skill today's text of a rule, for as long as the two differ.
func (p Tx) proposeRule(sk *skill.Skill, rule, author string) error {
	today, err := p.Definitions.RulesOf(sk.ContentID)
	if err != nil {
		return err
	}
	next := &skill.Proposal{
		Collection: sk.Collection, Kind: skill.ChangeSkill, Subject: sk.ID + "/" + rule, Name: sk.Name, SkillID: sk.ID,
		Base:      sk.Number,
		ContentID: sk.ContentID, Rules: withRule(sk.Rules, rule, skill.FindRule(today, rule)),
		Action:          skill.RuleChanged,
		ProposalDetails: skill.ProposalDetails{Rule: rule}, Author: author, Batch: skill.BatchID(author, "rule/"+rule),
	}
	earlier, err := p.Proposals.List(store.ProposalFilter{Subjects: []string{next.Subject}, States: unsettled})
	if err != nil {
		return err
	}
	pending := firstPending(earlier)
	if !sk.Live() || slices.Equal(next.Rules, sk.Rules) || wasRejected(earlier, next) != nil {
		return p.Withdraw(pending)
	}
	if pending != nil && pending.Asks(next) && pending.Base == next.Base {
		return nil
	}
	return p.saveOver(pending, next)
}

// withRule returns sorted rules with another text for one id, or with none if text is nil.
func withRule(rules []skill.Rule, id string, text *skill.Rule) []skill.Rule {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r skill.Rule) bool { return r.ID == id })
	if text != nil {
		rules = append(rules, *text)
	}
	slices.SortFunc(rules, func(a, b skill.Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}
