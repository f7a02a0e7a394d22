package client

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// MaxPage is the most skills that the server gives at once.
const MaxPage = 1000

// ListAll returns up to limit skills (0 for all) as one list, every page of which is of the same version.
func (c *Client) ListAll(ctx context.Context, limit int, archived, includeUserOnly bool) (*List, error) {
	return c.ListFiltered(ctx, limit, archived, includeUserOnly, nil)
}

// ListFiltered is ListAll with a filter, which may be nil.
func (c *Client) ListFiltered(
	ctx context.Context, limit int, archived, includeUserOnly bool, filter *skill.Filter,
) (*List, error) {
	const restarts = 5
	all := &List{}
	for restarted := 0; ; {
		first := MaxPage
		if limit > 0 {
			first = min(first, limit-len(all.Nodes))
		}
		response, err := ListSkills(ctx, c, c.Scope(), first, all.PageInfo.EndCursor, archived, includeUserOnly, filter)
		if err != nil {
			return nil, err
		}
		page := &response.Skills
		if len(all.Nodes) > 0 && page.ContentDigest != all.ContentDigest {
			restarted++
			if restarted > restarts {
				return nil, &Error{
					Code:    unavailable,
					Message: "the list kept changing while it was read; try again once the writes are done",
				}
			}
			all = &List{}
			continue
		}
		if len(all.Nodes) > 0 {
			page.Nodes = append(all.Nodes, page.Nodes...)
		}
		all = page
		if !all.PageInfo.HasNextPage || len(all.Nodes) == limit {
			return all, nil
		}
	}
}

// FetchAll yields every live skill whole, in order of name. It stops after an error.
func (c *Client) FetchAll(ctx context.Context, audience skill.Audience) iter.Seq2[*Skill, error] {
	return paged(100, func(first int, after *string) ([]Skill, PageInfo, error) {
		response, err := FetchSkills(ctx, c, c.Scope(), first, after, string(audience))
		return response.Skills.Nodes, response.Skills.PageInfo, err
	})
}

// FetchEach yields some skills of the scope whole, in few requests, and passes over any that has left it.
// Their references to other skills may not resolve as they do in the scope. It stops after an error.
func (c *Client) FetchEach(ctx context.Context, ids []string, audience skill.Audience) iter.Seq2[*Skill, error] {
	return func(yield func(*Skill, error) bool) {
		for some := range slices.Chunk(ids, skill.MaxSkillsOfFiles) {
			for s, err := range c.fetchSome(ctx, some, audience) {
				if !yield(s, err) || err != nil {
					return
				}
			}
		}
	}
}

func (c *Client) fetchSome(ctx context.Context, ids []string, audience skill.Audience) iter.Seq2[*Skill, error] {
	if len(ids) == 1 { // which spares the server a new view
		return paged(1, func(int, *string) ([]Skill, PageInfo, error) {
			response, err := GetSkill(ctx, c, c.Scope(), ids[0], false, string(audience))
			if HasCode(err, skill.NotFound) || HasCode(err, skill.Recalled) {
				return nil, PageInfo{}, nil
			} else if err != nil {
				return nil, PageInfo{}, err
			}
			return []Skill{*response.FindSkill}, PageInfo{}, nil
		})
	}
	scope := &skill.Scope{Commons: new(false), Private: new(false), Required: new(false)}
	for _, id := range ids {
		if pin := c.PinOf(id); pin != nil {
			scope.Pins = append(scope.Pins, *pin)
		} else {
			scope.Skills = append(scope.Skills, id)
		}
	}
	return paged(len(ids), func(first int, after *string) ([]Skill, PageInfo, error) {
		for {
			response, err := FetchSkills(ctx, c.In(scope), scope, first, after, string(audience))
			refusal, refused := errors.AsType[*Error](err)
			if !refused || !slices.Contains(scope.Skills, refusal.Problem.Value) {
				return response.Skills.Nodes, response.Skills.PageInfo, err
			}
			scope.Skills = slices.DeleteFunc(scope.Skills, func(id string) bool { return id == refusal.Problem.Value })
		}
	})
}

// Requirements yields every live skill's id with the ids of those that it requires. It stops after an error.
func (c *Client) Requirements(ctx context.Context) iter.Seq2[*Requiring, error] {
	return paged(MaxPage, func(first int, after *string) ([]Requiring, PageInfo, error) {
		response, err := ListRequirements(ctx, c, c.Scope(), first, after)
		return response.Skills.Nodes, response.Skills.PageInfo, err
	})
}

// Nodes yields every live skill with what it uses, in order of name. It stops after an error.
func (c *Client) Nodes(ctx context.Context) iter.Seq2[*Node, error] {
	return paged(MaxPage, func(first int, after *string) ([]Node, PageInfo, error) {
		response, err := ListNodes(ctx, c, c.Scope(), first, after)
		return response.Skills.Nodes, response.Skills.PageInfo, err
	})
}

// OutsideUsers returns the skills of other collections that refer to one of a collection's.
func (c *Client) OutsideUsers(ctx context.Context, collection string) ([]Named, error) {
	const page = 100
	var users []Named
	inside := map[string]bool{}
	for s, err := range paged(page, func(first int, after *string) ([]Referred, PageInfo, error) {
		response, err := ListReferrers(ctx, c, skill.Alone(collection), first, after)
		return response.Skills.Nodes, response.Skills.PageInfo, err
	}) {
		if err != nil {
			return nil, err
		}
		inside[s.QualifiedName] = true
		users = append(users, s.ReferencedBy...)
	}
	slices.SortFunc(users, func(a, b Named) int { return strings.Compare(a.QualifiedName, b.QualifiedName) })
	return slices.DeleteFunc(slices.Compact(users), func(user Named) bool { return inside[user.QualifiedName] }), nil
}

// A Stray is a skill that one of the scope's requires, and that the scope lacks,
// or has only under its qualified name.
type Stray struct{ By, Required Named }

// Strays returns those of all the scope's skills.
func (c *Client) Strays(ctx context.Context) (strays []Stray, _ error) {
	inScope := map[string]bool{}
	for s, err := range c.Nodes(ctx) {
		if err != nil {
			return nil, err
		}
		inScope[s.QualifiedName] = !isAlias(s.Name, s.Slug)
		for _, r := range s.References {
			if r.Required && r.Skill != nil {
				strays = append(strays, Stray{Named{Name: s.Name, QualifiedName: s.QualifiedName}, *r.Skill})
			}
		}
	}
	return slices.DeleteFunc(strays, func(s Stray) bool { return inScope[s.Required.QualifiedName] }), nil
}

// Examples yields every skill that can be matched, with its examples, in order of name. It stops after an error.
func (c *Client) Examples(ctx context.Context) iter.Seq2[*Taught, error] {
	return paged(MaxPage, func(first int, after *string) ([]Taught, PageInfo, error) {
		response, err := ListExamples(ctx, c, c.Scope(), first, after)
		return response.Skills.Nodes, response.Skills.PageInfo, err
	})
}

// Learners yields every skill that can be matched, with what decides whether examples are generated for it.
func (c *Client) Learners(ctx context.Context, when string) iter.Seq2[*Learner, error] {
	return paged(MaxPage, func(first int, after *string) ([]Learner, PageInfo, error) {
		response, err := ListLearners(ctx, c, c.Scope(), when, first, after)
		return response.Skills.Nodes, response.Skills.PageInfo, err
	})
}

// GeneratedProposals yields an author's proposals that are pending or were rejected.
func (c *Client) GeneratedProposals(ctx context.Context, author string) iter.Seq2[*GeneratedProposal, error] {
	const maxPage = 200
	return paged(maxPage, func(first int, after *string) ([]GeneratedProposal, PageInfo, error) {
		response, err := ListGeneratedProposals(ctx, c, author, first, after)
		return response.Proposals.Nodes, response.Proposals.PageInfo, err
	})
}

// Users returns all the live skills that use a tool, rule or schema, as one list.
func (c *Client) Users(ctx context.Context, kind skill.Kind, name string) (*Users, error) {
	all := &Users{Nodes: []Named{}}
	for more := true; more; more = all.PageInfo.HasNextPage {
		page, err := usersAfter(ctx, c, kind, name, all.PageInfo.EndCursor)
		if err != nil {
			return nil, err
		}
		all.TotalCount, all.PageInfo = page.TotalCount, page.PageInfo
		all.Nodes = append(all.Nodes, page.Nodes...)
	}
	return all, nil
}

func usersAfter(ctx context.Context, c *Client, kind skill.Kind, name string, after *string) (Users, error) {
	switch kind {
	case skill.KindTool:
		response, err := ToolUsers(ctx, c, name, after)
		if err != nil {
			return Users{}, err
		}
		return (*response.Tool).GetSkills(), nil
	case skill.KindRule:
		response, err := RuleUsers(ctx, c, name, after)
		if err != nil {
			return Users{}, err
		}
		return response.Rule.Skills, nil
	default:
		response, err := SchemaUsers(ctx, c, name, after)
		if err != nil {
			return Users{}, err
		}
		return response.Schema.Skills, nil
	}
}

// paged yields the items of every page. Where a page is too large for the server, it asks for half as many.
func paged[T any](first int, read func(first int, after *string) ([]T, PageInfo, error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for last := (PageInfo{HasNextPage: true}); last.HasNextPage; {
			items, page, err := read(first, last.EndCursor)
			if HasCode(err, skill.TooLarge) && first > 1 {
				first /= 2
				continue
			} else if err != nil {
				yield(nil, err)
				return
			}
			for i := range items {
				if !yield(&items[i], nil) {
					return
				}
			}
			last = page
		}
	}
}

// Tokens returns all that the caller may manage, oldest first.
func (c *Client) Tokens(ctx context.Context) ([]Token, error) {
	all := []Token{}
	for after := (*string)(nil); ; after = &all[len(all)-1].Id {
		response, err := ListTokens(ctx, c, MaxPage, after)
		if err != nil {
			return nil, err
		}
		all = append(all, response.Tokens...)
		if len(response.Tokens) < MaxPage {
			return all, nil
		}
	}
}
