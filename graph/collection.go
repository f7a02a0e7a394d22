package graph

import (
	"cmp"
	"context"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Collections(ctx context.Context) (all []skill.Collection, _ error) {
	for _, c := range session(ctx).View().Collections().All() {
		all = append(all, *c)
	}
	return all, nil
}

func (query) Collection(ctx context.Context, name string) (*skill.Collection, error) {
	return session(ctx).View().Collections().Named(name)
}

func (mutation) CreateCollection(
	ctx context.Context, name string, in *registry.CollectionSettings,
) (*skill.Collection, error) {
	return session(ctx).Collections().Create(ctx, name, orZero(in))
}

func (mutation) UpdateCollection(
	ctx context.Context, name string, in registry.CollectionSettings,
) (*skill.Collection, error) {
	return session(ctx).Collections().Update(ctx, name, in)
}

func (mutation) DeleteCollection(ctx context.Context, name string, force bool) (*skill.Collection, error) {
	return session(ctx).Collections().Delete(ctx, name, force)
}

func (mutation) AddMember(ctx context.Context, collection, user string, maintainer bool) (*skill.Collection, error) {
	return session(ctx).Collections().AddMember(ctx, collection, skill.Member{User: user, Maintainer: maintainer})
}

func (mutation) RemoveMember(ctx context.Context, collection, user string) (*skill.Collection, error) {
	return session(ctx).Collections().RemoveMember(ctx, collection, user)
}

type collectionFields struct{}

func (collectionFields) ManagedBy(_ context.Context, c *skill.Collection) (*string, error) {
	return nullable(c.ManagedBy), nil
}

func (collectionFields) MayWrite(ctx context.Context, c *skill.Collection) (bool, error) {
	route, _ := session(ctx).Route(c.Location(), access.Never)
	return !c.Deleted && route == access.Write, nil
}

func (collectionFields) MayImport(ctx context.Context, c *skill.Collection) (bool, error) {
	return !c.Deleted && session(ctx).IsWriter(c), nil
}

func (collectionFields) Skills(
	ctx context.Context, c *skill.Collection, first *int, after *string,
) (*catalog.List, error) {
	options := catalog.ListOptions{
		First: or(first, defaultPage), After: orZero(after), IncludeUserOnly: true,
		WithDescriptions: selectsWholeDescriptions(ctx),
	}
	return session(ctx).View().Collections().View(c).List(options)
}

func (collectionFields) Parts(ctx context.Context, c *skill.Collection) (*catalog.Entry, error) {
	return session(ctx).View().Collections().PartsOf(c), nil
}

func (collectionFields) Sources(ctx context.Context, c *skill.Collection) (sources []skill.Sourced, _ error) {
	for _, source := range session(ctx).View().Collections().SourcesOf(c) {
		sources = append(sources, skill.Sourced{Source: source, Path: cmp.Or(source.Dir, ".")})
	}
	return sources, nil
}

type provenanceFields struct{}

func (provenanceFields) Collection(_ context.Context, e *catalog.Entry) (*string, error) {
	return collectionName(e.Location), nil
}

// collectionName is nil for a private layer.
func collectionName(l skill.Location) *string {
	if l.Owner != "" {
		return nil
	}
	return new(l.Collection.Name())
}

func (provenanceFields) Source(_ context.Context, e *catalog.Entry) (*skill.Sourced, error) {
	return e.Sourced(), nil
}

func (provenanceFields) SourceLink(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.Sourced().Link()), nil
}

func (provenanceFields) Approver(_ context.Context, e *catalog.Entry) (*string, error) {
	return nullable(e.Approver), nil
}

type sourceFields struct{}

func (sourceFields) Ref(_ context.Context, s *skill.Sourced) (*string, error) {
	return nullable(s.Ref), nil
}

func (sourceFields) Commit(_ context.Context, s *skill.Sourced) (*string, error) {
	return nullable(s.Commit), nil
}

func (sourceFields) Plugin(_ context.Context, s *skill.Sourced) (*string, error) {
	return nullable(s.Plugin), nil
}
