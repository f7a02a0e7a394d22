package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// PutRule creates or replaces a rule. That makes a revision of each live skill that uses it, or if that is reviewed, a proposal.
func (s *Session) PutRule(ctx context.Context, rule *skill.Rule) error {
	return s.writeNamed(ctx, "rule id", rule.ID, func(tx publisher) error {
		if err := rule.Validate(); err != nil {
			return err
		}
		switch current, err := tx.Definitions.Rule(rule.ID); {
		case err != nil:
			return err
		case current == nil:
			return tx.saveRule(rule, skill.Created)
		case *current != *rule:
			return tx.saveRule(rule, skill.Updated)
		}
		return tx.republishUsers(rule.ID) // a skill may have been approved with an older text
	})
}

// DeleteRule deletes a rule. Skills that use it deliver their marker as it is.
func (s *Session) DeleteRule(ctx context.Context, id string) (rule *skill.Rule, err error) {
	err = s.writeNamed(ctx, "rule id", id, func(tx publisher) error {
		if rule, err = tx.Definitions.Rule(id); err != nil {
			return err
		} else if rule == nil {
			return errNoSuch("rule", id)
		}
		if err := tx.Definitions.DeleteRule(id); err != nil {
			return err
		}
		return tx.republishUsers(id)
	})
	return rule, err
}

// saveRule stores a rule, and gives its new text to the skills that use it.
func (p publisher) saveRule(rule *skill.Rule, action skill.Action) error {
	if err := p.Definitions.SaveRule(rule, action); err != nil {
		return err
	}
	return p.republishUsers(rule.ID)
}

// republishUsers makes a revision or a proposal, by whoever changed a rule, for each live skill that uses it.
func (p publisher) republishUsers(rule string) error {
	ids, err := p.SkillsUsingRule(rule)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = p.republish(ids[i], rule)
	}
	return err
}

func (p publisher) republish(id, rule string) error {
	sk, err := p.Skill(id)
	if err != nil {
		return err
	}
	reviewed, err := p.isReviewed(sk.Location)
	switch {
	case err != nil:
		return err
	case reviewed:
		return p.proposeRule(sk, rule, p.Actor())
	}
	return p.publish(sk, *sk, skill.RuleChanged, nil)
}

// proposeRule keeps one proposal that gives a skill today's text of a rule, for as long as the two differ.
func (p publisher) proposeRule(sk *skill.Skill, rule, author string) error {
	today, err := p.Definitions.RulesOf(sk.ContentID)
	if err != nil {
		return err
	}
	next := &skill.Proposal{
		Collection: sk.Collection, Kind: skill.ChangeSkill, Subject: sk.ID + "/" + rule, Name: sk.Name, SkillID: sk.ID, Base: sk.Number,
		ContentID: sk.ContentID, Rules: withRule(sk.Rules, rule, skill.FindRule(today, rule)), Action: skill.RuleChanged,
		ProposalDetails: skill.ProposalDetails{Rule: rule}, Author: author, Batch: skill.BatchID(author, "rule/"+rule),
	}
	earlier, err := p.Proposals.List(store.ProposalFilter{Subjects: []string{next.Subject}, States: unsettled})
	if err != nil {
		return err
	}
	pending := firstPending(earlier)
	if !sk.Live() || slices.Equal(next.Rules, sk.Rules) || wasRejected(earlier, next) != nil {
		return p.withdraw(pending)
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
