package cli

import "github.com/spf13/cobra"

// everyday names the commands that `skillgraph --help` shows. The rest are behind `skillgraph help TOPIC`.
var everyday = []struct {
	title string
	names []string
}{
	{"Get started", []string{"add", "install", "open", "doctor"}},
	{"Use skills", []string{"list", "match", "get", "pull", "use"}},
	{"Write skills", []string{"import", "edit", "teach", "delete"}},
	{"Work with a team", []string{"login", "serve"}},
}

// A topic is a page of the help. Every command is on one.
type topic struct {
	name, about string
	commands    []*cobra.Command
}

func topics(a *app) []topic {
	return []topic{
		{"reading", "Find skills, and read them and their files", []*cobra.Command{
			newListCommand(a), newMatchCommand(a), newGetCommand(a), newPathCommand(a), newFileCommand(a),
			newGuidanceCommand(a), newWatchCommand(a), newOpenCommand(a),
		}},
		{"projects", "Choose a repository's skills, and pin their revisions", []*cobra.Command{
			newAddCommand(a), newUseCommand(a), newUnuseCommand(a), newPinCommand(a), newUnpinCommand(a),
			newOutdatedCommand(a), newUpdateCommand(a),
		}},
		{"agents", "Connect coding agents, and sign in to a registry", []*cobra.Command{
			newInstallCommand(a), newUninstallCommand(a), newSyncCommand(a), newHookCommand(a), newMCPCommand(a),
			newPluginCommand(a), newLoginCommand(a), newLogoutCommand(a), newDoctorCommand(a),
		}},
		{"writing", "Publish and edit skills, and see their history", []*cobra.Command{
			newImportCommand(a), newPullCommand(a), newExportCommand(a), newLintCommand(a), newEditCommand(a),
			newHistoryCommand(a), newDiffCommand(a), newRestoreCommand(a), newResetCommand(a),
		}},
		{"sharing", "Keep collections, and review changes", []*cobra.Command{
			newCollectionCommand(a), newPromoteCommand(a), newMoveCommand(a), newProposeCommand(a),
			newProposalCommand(a),
		}},
		{"retiring", "Deprecate, archive, recall or erase a skill", []*cobra.Command{
			newDeprecateCommand(a), newArchiveCommand(a), newUnarchiveCommand(a), newRecallCommand(a),
			newDeleteCommand(a), newPurgeCommand(a),
		}},
		{"matching", "See how skills are used, and help tasks find them", []*cobra.Command{
			newUsageCommand(a), newReportCommand(a), newTeachCommand(a), newUnteachCommand(a), newEvalCommand(a),
		}},
		{"links", "Manage the tools, rules and schemas that skills refer to", []*cobra.Command{
			newGraphCommand(a), newToolCommand(a), newRuleCommand(a), newSchemaCommand(a),
		}},
		{"chat", "Run slash commands from a chat program", []*cobra.Command{
			newCommandsCommand(a), newTurnCommand(a),
		}},
		{"operating", "Run a server, and manage its people and backups", []*cobra.Command{
			a.serve, newTokenCommand(a), newUserCommand(a), newWebhookCommand(a), newChangesCommand(a),
			newStorageCommand(a), newBackupCommand(a), newRecoverCommand(a), newVersionCommand(a),
		}},
	}
}
