schema: ../../schema.graphql
operations: ["*.graphql"]
generated: generated.go
optional: pointer
bindings:
  Time: {type: time.Time}
  JSON: {type: encoding/json.RawMessage}
  Bytes: {type: "[]byte"}
  Action: {type: string}
  Audience: {type: string}
  ChangeKind: {type: string}
  CommandKind: {type: string}
  FindingKind: {type: string}
  ImportOutcome: {type: string}
  Layer: {type: string}
  Origin: {type: string}
  ProposalKind: {type: string}
  ProposalState: {type: string}
  SkillState: {type: github.com/skillgraph/skillgraph/internal/skill.Standing}
  Role: {type: string}
  Visibility: {type: string}
  ProposeWhen: {type: string}
  MergeSide: {type: string}
  CheckpointInput: {type: github.com/skillgraph/skillgraph/internal/skill.Checkpoint}
  Commit: {type: github.com/skillgraph/skillgraph/internal/skill.Commit}
  Checkpoint: {type: github.com/skillgraph/skillgraph/internal/client.Checkpoint}
  Route: {type: string}
  Remedy: {type: github.com/skillgraph/skillgraph/internal/skill.Remedy}
  Scope: {type: github.com/skillgraph/skillgraph/internal/skill.Scope}
  ImportSkillInput: {type: github.com/skillgraph/skillgraph/internal/client.ImportSkillInput}
  SkillFilter: {type: github.com/skillgraph/skillgraph/internal/skill.Filter}
  FilesOfSkill: {type: github.com/skillgraph/skillgraph/internal/skill.FilesOf}
  Use: {type: github.com/skillgraph/skillgraph/internal/skill.Use}
  UseEvent: {type: github.com/skillgraph/skillgraph/internal/skill.UseEvent}
