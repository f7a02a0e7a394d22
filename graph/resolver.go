// Package graph resolves the GraphQL schema against the registry, bounds what
// one operation may cost, and presents errors. A resolver converts, makes one
// call, and converts back.
package graph

//go:generate go run ./gen

type (
	root         struct{}
	query        struct{}
	mutation     struct{}
	subscription struct{}
)

func (root) Query() QueryResolver                 { return query{} }
func (root) Mutation() MutationResolver           { return mutation{} }
func (root) Subscription() SubscriptionResolver   { return subscription{} }
func (root) Skill() SkillResolver                 { return skillFields{} }
func (root) Provenance() ProvenanceResolver       { return provenanceFields{} }
func (root) Source() SourceResolver               { return sourceFields{} }
func (root) Collection() CollectionResolver       { return collectionFields{} }
func (root) Revision() RevisionResolver           { return revisionFields{} }
func (root) Recall() RecallResolver               { return recallFields{} }
func (root) Remedy() RemedyResolver               { return remedyFields{} }
func (root) ImportResult() ImportResultResolver   { return importResultFields{} }
func (root) ToolNative() ToolNativeResolver       { return toolFields{} }
func (root) Rule() RuleResolver                   { return ruleFields{} }
func (root) EntitySchema() EntitySchemaResolver   { return schemaFields{} }
func (root) Proposal() ProposalResolver           { return proposalFields{} }
func (root) ProposalEvent() ProposalEventResolver { return eventFields{} }
func (root) Token() TokenResolver                 { return tokenFields{} }
func (root) Turn() TurnResolver                   { return turnFields{} }
func (root) Usage() UsageResolver                 { return usageFields{} }
func (root) User() UserResolver                   { return userFields{} }
func (root) Webhook() WebhookResolver             { return webhookFields{} }

// defaultPage is the schema's default for first, which a null also gets.
const defaultPage = 100

// or returns an optional argument, or fallback where it is null.
func or[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// orZero returns an optional argument, or its zero value where it is null.
func orZero[T any](value *T) (zero T) { return or(value, zero) }

// nullable makes null of a zero value.
func nullable[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// pointer adapts a lookup to a nullable field.
func pointer[T any](value T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return &value, nil
}
