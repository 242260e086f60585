// Package porcelain holds the commands, one to a file. A command parses flags, calls plumbing or hooks, and
// prints. Start at Program for the list, and at checkpoint.go for a small example.
package porcelain

import "viberevert/porcelain/cli"

// Program lists every command, in the order that help prints them within a group.
func Program() cli.Program {
	return withRecoverHints(cli.Program{
		runCommand(),
		shellCommand(),
		watchCommand(),
		startCommand(),
		endCommand(),
		checkpointCommand(),
		statusCommand(),
		uiCommand(),
		logCommand(),
		showCommand(),
		blameCommand(),
		sessionsCommand(),
		checkpointsCommand(),
		diffCommand(),
		revParseCommand(),
		bisectCommand(),
		rollbackCommand(),
		restoreCommand(),
		stageCommand(),
		undoCommand(),
		recoverCommand(),
		checkCommand(),
		reportCommand(),
		promptFixCommand(),
		initCommand(),
		explainCommand(),
		allowCommand(),
		hookGateCommand(),
		hookPreCommitCommand(),
		installCommand(),
		uninstallCommand(),
		hookInstallCommand(),
		hookUninstallCommand(),
		mcpServeCommand(),
		doctorCommand(),
		backupPushCommand(),
		backupFetchCommand(),
		pruneCommand(),
		dropCommand(),
		versionCommand(),
		helpCommand(),
		manualCommand(),
		completeCommand(),
		recordCommand(),
		safeCopyCommand(),
	})
}
