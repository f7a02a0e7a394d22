schema: [schema.graphql]
exec:
  package: graph
  filename: graph/generated.go
  worker_limit: 1 # one item of a list at a time: see graph/gen
model:
  package: model
  filename: graph/model/generated.go

# The resolvers are written by hand, one file for each noun.
omit_slice_element_pointers: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true

models:
  ID: {model: github.com/99designs/gqlgen/graphql.ID}
  Int: {model: [github.com/99designs/gqlgen/graphql.Int, github.com/99designs/gqlgen/graphql.Int64]}
  String: {model: github.com/skillgraph/skillgraph/graph/model.String}
  JSON: {model: github.com/skillgraph/skillgraph/graph/model.JSON}
  Bytes: {model: github.com/skillgraph/skillgraph/graph/model.Bytes}
  Audience: {model: github.com/skillgraph/skillgraph/graph/model.Audience}
  Layer: {model: github.com/skillgraph/skillgraph/graph/model.Layer}
  CommandKind: {model: github.com/skillgraph/skillgraph/graph/model.CommandKind}
  Role: {model: github.com/skillgraph/skillgraph/graph/model.Role}
  Visibility: {model: github.com/skillgraph/skillgraph/graph/model.Visibility}
  Scope: {model: github.com/skillgraph/skillgraph/internal/skill.Scope}
  SkillFilter: {model: github.com/skillgraph/skillgraph/internal/skill.Filter}
  Pin: {model: github.com/skillgraph/skillgraph/internal/skill.Pin}
  FilesOfSkill: {model: github.com/skillgraph/skillgraph/internal/skill.FilesOf}
  SourceInput: {model: github.com/skillgraph/skillgraph/internal/skill.Sourced}
  Source: {model: github.com/skillgraph/skillgraph/internal/skill.Sourced, fields: {ref: {resolver: true}, commit: {resolver: true}, plugin: {resolver: true}}}
  Collection: {model: github.com/skillgraph/skillgraph/internal/skill.Collection, fields: {managedBy: {resolver: true}}}
  CollectionInput: {model: github.com/skillgraph/skillgraph/internal/server/registry.CollectionSettings}
  Checkpoint: {model: github.com/skillgraph/skillgraph/internal/server/registry.CollectionCheckpoint}
  CheckpointInput: {model: github.com/skillgraph/skillgraph/internal/skill.Checkpoint}
  Commit: {model: github.com/skillgraph/skillgraph/internal/skill.Commit}
  CommitInput: {model: github.com/skillgraph/skillgraph/internal/skill.Commit}
  MergeSide: {model: github.com/skillgraph/skillgraph/internal/server/registry.Side}
  Member: {model: github.com/skillgraph/skillgraph/internal/skill.Member}
  Tool: {model: github.com/skillgraph/skillgraph/graph/model.Tool}
  Origin: {model: github.com/skillgraph/skillgraph/internal/skill.Origin}
  Action: {model: github.com/skillgraph/skillgraph/internal/skill.Action}
  ChangeKind: {model: github.com/skillgraph/skillgraph/internal/skill.Kind}
  ImportOutcome: {model: github.com/skillgraph/skillgraph/internal/server/registry.Outcome}
  ToolCommand: {model: github.com/skillgraph/skillgraph/internal/skill.ToolCommand}
  EntitySchema: {model: github.com/skillgraph/skillgraph/internal/skill.EntitySchema}
  Rule: {model: github.com/skillgraph/skillgraph/internal/skill.Rule}
  File: {model: github.com/skillgraph/skillgraph/internal/skill.File}
  Token: {model: github.com/skillgraph/skillgraph/internal/skill.Token, fields: {collection: {resolver: true}}}
  User: {model: github.com/skillgraph/skillgraph/internal/skill.User, fields: {role: {resolver: true}, fixedRole: {resolver: true}, identity: {resolver: true}}}
  Leftover: {model: github.com/skillgraph/skillgraph/internal/skill.Leftover}
  Identity: {model: github.com/skillgraph/skillgraph/internal/skill.Identity}
  Webhook: {model: github.com/skillgraph/skillgraph/internal/skill.Webhook, fields: {collection: {resolver: true}, lastError: {resolver: true}}}
  ProposalKind: {model: github.com/skillgraph/skillgraph/internal/skill.ProposalKind}
  ProposalState: {model: github.com/skillgraph/skillgraph/graph/model.ProposalState}
  FindingKind: {model: github.com/skillgraph/skillgraph/internal/server/review.Kind}
  Proposal:
    model: github.com/skillgraph/skillgraph/internal/skill.Proposal
    fields: {collection: {resolver: true}, skillId: {resolver: true}, batch: {resolver: true}, rule: {resolver: true}, decidedBy: {resolver: true}, source: {fieldName: From}}
  ProposalList: {model: github.com/skillgraph/skillgraph/internal/server/proposal.Page}
  ProposalEvent: {model: github.com/skillgraph/skillgraph/internal/skill.ProposalEvent}
  Comment: {model: github.com/skillgraph/skillgraph/internal/skill.Comment}
  Review: {model: github.com/skillgraph/skillgraph/internal/server/proposal.Review}
  Finding: {model: github.com/skillgraph/skillgraph/internal/server/review.Finding}
  Approval: {model: github.com/skillgraph/skillgraph/internal/server/proposal.Approval}
  Change: {model: github.com/skillgraph/skillgraph/internal/skill.Change}
  EntitySchemaInput: {model: github.com/skillgraph/skillgraph/internal/skill.EntitySchema}
  RuleInput: {model: github.com/skillgraph/skillgraph/internal/skill.Rule}
  Revision: {model: github.com/skillgraph/skillgraph/internal/skill.Revision, fields: {purgedBy: {resolver: true}, approver: {resolver: true}}}
  Provenance: {model: github.com/skillgraph/skillgraph/internal/server/catalog.Entry, fields: {revision: {fieldName: Number}, updatedAt: {fieldName: CreatedAt}, collection: {resolver: true}, source: {resolver: true}, approver: {resolver: true}}}
  SkillReference: {model: github.com/skillgraph/skillgraph/internal/server/catalog.Reference}
  SkillState: {model: github.com/skillgraph/skillgraph/internal/skill.Standing}
  Deprecation: {model: github.com/skillgraph/skillgraph/internal/skill.Deprecation}
  Recall: {model: github.com/skillgraph/skillgraph/internal/skill.Recall, fields: {collection: {resolver: true}}}
  RecallPayload: {model: github.com/skillgraph/skillgraph/internal/server/registry.Recalled}
  RecalledCopy: {model: github.com/skillgraph/skillgraph/internal/server/registry.Copy}
  PurgePayload: {model: github.com/skillgraph/skillgraph/internal/server/registry.Purged}
  Remedy: {model: github.com/skillgraph/skillgraph/internal/skill.Remedy}
  Remnant: {model: github.com/skillgraph/skillgraph/internal/server/registry.Remnant}
  CreateSkillInput: {model: "map[string]any"}
  UpdateSkillInput: {model: "map[string]any"}
  ImportSkillInput: {model: "map[string]any"}
  SkillList: {model: github.com/skillgraph/skillgraph/internal/server/catalog.List}
  SkillMatch: {model: github.com/skillgraph/skillgraph/internal/server/catalog.Match, fields: {skill: {fieldName: Item}}}
  SkillListChange: {model: github.com/skillgraph/skillgraph/internal/server/catalog.ListChange}
  PageInfo: {model: github.com/skillgraph/skillgraph/internal/server/catalog.PageInfo}
  SlashCommand: {model: github.com/skillgraph/skillgraph/internal/server/catalog.SlashCommand}
  Turn: {model: github.com/skillgraph/skillgraph/internal/server/catalog.Turn, fields: {message: {resolver: true}, learnedSkills: {resolver: true}}}
  HostCommand: {model: github.com/skillgraph/skillgraph/internal/server/catalog.HostCommand}
  MatchExplanation: {model: github.com/skillgraph/skillgraph/internal/search.Explanation}
  TermScore: {model: github.com/skillgraph/skillgraph/internal/search.TermScore}
  FieldScore: {model: github.com/skillgraph/skillgraph/internal/search.FieldScore}
  MeaningScore: {model: github.com/skillgraph/skillgraph/internal/search.MeaningScore}
  SkillPayload: {model: github.com/skillgraph/skillgraph/internal/server/registry.Result}
  ChangePayload: {model: github.com/skillgraph/skillgraph/internal/server/registry.Result}
  SkillHistory: {model: github.com/skillgraph/skillgraph/internal/server/registry.History, fields: {skill: {fieldName: Newest}}}
  ImportPayload: {model: github.com/skillgraph/skillgraph/internal/server/registry.Imported}
  FileContent: {model: github.com/skillgraph/skillgraph/internal/server/registry.FileContent}
  Storage: {model: github.com/skillgraph/skillgraph/internal/server/registry.Storage}
  UserStorage: {model: github.com/skillgraph/skillgraph/internal/skill.Storage}
  Status: {model: github.com/skillgraph/skillgraph/internal/server/registry.Status}
  EmbeddingStatus: {model: github.com/skillgraph/skillgraph/internal/server/registry.EmbeddingStatus}
  UseKind: {model: github.com/skillgraph/skillgraph/internal/skill.UseKind}
  Use: {model: github.com/skillgraph/skillgraph/internal/skill.Use}
  UseEvent: {model: github.com/skillgraph/skillgraph/internal/skill.UseEvent}
  Counts: {model: github.com/skillgraph/skillgraph/internal/skill.Counts}
  Tally: {model: github.com/skillgraph/skillgraph/internal/skill.Tally}
  SkillUsage: {model: github.com/skillgraph/skillgraph/internal/server/usage.SkillUsage}
  StalePin: {model: github.com/skillgraph/skillgraph/internal/server/usage.StalePin}
  Impact: {model: github.com/skillgraph/skillgraph/internal/server/usage.Impact}
  Reliance: {model: github.com/skillgraph/skillgraph/internal/server/usage.Reliance}
  RelianceList: {model: github.com/skillgraph/skillgraph/internal/server/usage.Reliances}
  Audit: {model: github.com/skillgraph/skillgraph/internal/server/audit.Page}
  Receipt: {model: github.com/skillgraph/skillgraph/internal/skill.Receipt}
  Miss: {model: github.com/skillgraph/skillgraph/internal/server/usage.Miss}
  SuggestedExample: {model: github.com/skillgraph/skillgraph/internal/server/usage.SuggestedExample}
  Report: {model: github.com/skillgraph/skillgraph/internal/skill.Report}
  ReportList: {model: github.com/skillgraph/skillgraph/internal/server/report.Page}
  TeachPayload: {model: github.com/skillgraph/skillgraph/internal/server/registry.Result}
  Shift: {model: github.com/skillgraph/skillgraph/internal/server/catalog.Shift}
  ExampleScore: {model: github.com/skillgraph/skillgraph/internal/search.ExampleScore}
  Usage: {model: github.com/skillgraph/skillgraph/internal/server/usage.Report, fields: {unused: {resolver: true}}}
  Skill:
    model: github.com/skillgraph/skillgraph/internal/server/catalog.Entry
    fields:
      name: {fieldName: ListedName}
      state: {fieldName: Standing}
      description: {resolver: true}
      notFor: {resolver: true}
      body: {resolver: true}
      instructions: {resolver: true}
      slash: {resolver: true}
      provenance: {resolver: true}
      tools: {resolver: true}
      references: {resolver: true}
  ToolNative:
    model: github.com/skillgraph/skillgraph/internal/skill.Tool
    fields:
      cliCommand: {resolver: true}
  ImportResult:
    model: github.com/skillgraph/skillgraph/internal/server/registry.ImportResult
    fields:
      code: {resolver: true}
      message: {resolver: true}
  ToolNativeInput:
    fields:
      description: {omittable: true}
      parameterSchema: {omittable: true}
      handler: {omittable: true}
      cliCommand: {omittable: true}
