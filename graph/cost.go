package graph

import (
	"github.com/vektah/gqlparser/v2/ast"
)

// A query's cost is the sum of its fields' and its fragments'.
const (
	maxCost = 5000

	valueCost    = 1
	fragmentCost = 10
	lookupCost   = 10
	writeCost    = 50
	databaseCost = 100
	rankingCost  = 200
)

// fieldCosts has every field that runs code of ours, apart from the mutations that cost writeCost and no more.
// A test fails while one is missing. Any other field reads a value that is already there, and costs valueCost.
var fieldCosts = byField(map[int][]string{
	valueCost: {
		"Query.tools", "Query.rules", "Query.rule", "Query.schemas", "Query.schema", "Query.viewer", "Query.status",
		"Subscription.skillsChanged", "Subscription.proposalsChanged",
		"Skill.description", "Skill.notFor", "Skill.markdown", "Skill.tools", "Skill.slash", "Skill.provenance",
		"Skill.body", "Skill.instructions", "Turn.message", "Turn.learnedSkills",
		"Provenance.collection", "Provenance.source", "Provenance.sourceLink", "Provenance.approver",
		"Skill.required", "Recall.collection", "Recall.required", "Query.recallsVersion",
		"Source.ref", "Source.commit", "Source.plugin",
		"Revision.approver", "Revision.purgedBy", "Revision.markdown",
		"Collection.mayWrite", "Collection.mayImport", "Collection.managedBy",
		"ImportResult.code", "ImportResult.message", "Remedy.kind",
		"Proposal.collection", "Proposal.skillId", "Proposal.batch", "Proposal.rule",
		"Proposal.mayDecide", "Proposal.generatedFromNewest", "Skill.generatedFrom", "Skill.teachRoute",
		"Proposal.decidedBy",
		"ProposalEvent.id", "ProposalEvent.title", "ProposalEvent.collection", "ProposalEvent.state",
		"ToolNative.cliCommand",
		"Token.collection", "User.role", "User.fixedRole", "User.identity", "Webhook.collection", "Webhook.lastError",
	},
	lookupCost: {
		"Query.skill", "Query.findSkill", "Query.skills", "Query.tool", "Query.slashCommands",
		"Query.collections", "Query.collection",
		"Skill.references", "Skill.requirements", "Skill.referencedBy",
		"Collection.skills", "Collection.parts", "EntitySchema.skills", "Rule.skills", "ToolNative.skills",
	},
	databaseCost: {
		"Query.skillFile", "Query.skillHistory", "Query.skillDiff", "Query.skillsChangedSince", "Query.changes",
		"Query.storage", "Query.importRoute", "Query.proposals", "Query.proposal",
		"Query.tokens", "Query.users", "Query.leftovers", "Query.webhooks",
		"Collection.sources", "Token.others", "Mutation.proposeCopy",
		"Mutation.reportSkill", "Mutation.putGeneratedExamples",
		"Proposal.comments", "Proposal.conflict", "Proposal.digest", "Proposal.skill",
		"Usage.days", "Usage.projects", "Usage.agents", "Usage.revisions", "Usage.unused",
	},
	rankingCost: {
		"Query.recalls", "Query.skillMatch", "Query.suggestions", "Query.featuredSkills", "Query.turn",
		"Mutation.recordUse",
	},
	5 * databaseCost: {
		"Query.skillUpstreamDiff", "Query.checkpoints",
		"Query.skillFiles", "Query.usage", "Query.skillImpact", "Query.skillAudit", "Mutation.teachSkill",
		"Usage.stalePins", "Usage.yetToMove", "Usage.impact", "Usage.reports", "Mutation.closeReports",
		"Mutation.dismissMiss",
	},
	40 * databaseCost: {"Query.bundledFiles"},
	10 * databaseCost: {
		"SkillMatch.explanation", "Proposal.review", "Usage.misses", "Usage.suggestedExamples",
		"Mutation.purgeSkill", "Mutation.purgeUser", "Mutation.approveProposals", "Mutation.recallSkill",
	},
})

func byField(fieldsByCost map[int][]string) map[string]int {
	costs := map[string]int{}
	for cost, fields := range fieldsByCost {
		for _, field := range fields {
			costs[field] = cost
		}
	}
	return costs
}

// costOf returns what a field of a type costs. The type is nil if the query names one that does not exist.
func costOf(schema *ast.Schema, parent *ast.Definition, field *ast.Field) int {
	if parent == nil {
		return valueCost
	}
	cost := valueCost
	for _, possible := range schema.GetPossibleTypes(parent) {
		cost = max(cost, fieldCosts[possible.Name+"."+field.Name])
	}
	has := func(argument string) bool { return field.Arguments.ForName(argument) != nil }
	switch {
	case parent == schema.Mutation:
		return writeCost + cost
	case has("leaveOut"): // the skill is read again
		return max(cost, 5*rankingCost)
	case has("filter"): // every name is read
		return max(cost, rankingCost)
	case has("revision"):
		return max(cost, databaseCost)
	}
	return cost
}
