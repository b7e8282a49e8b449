package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// addCommands gives root its commands, grouped as the help lists them.
func (c *invocation) addCommands(root *cobra.Command) {
	addGroup(root, "Start work:",
		c.worktreeCommand(), c.claimCommand(), c.renameCommand(), awOnly(c.cdCommand()), awOnly(c.pathCommand()), awOnly(c.execCommand()), c.warmCommand())
	addGroup(root, "See what is going on:",
		c.statusCommand(), c.diffCommand(), awOnly(c.uiCommand()), c.conflictsCommand(), c.checkCommand())
	addGroup(root, "Run live agents:",
		c.startCommand(), c.sendCommand(), c.waitCommand())
	addGroup(root, "Run tasks in parallel:",
		c.workCommand(), c.logsCommand(), c.stopCommand())
	addGroup(root, "Land work:",
		c.syncCommand(), c.prCommand(), c.finishCommand(), c.mergeCommand())
	addGroup(root, "Clean up:",
		c.releaseCommand(), c.removeCommand(), c.releaseAndCleanupCommand(), c.cleanupCommand())
	addGroup(root, "Get work back, and repair:",
		c.checkpointCommand(), c.undoCommand(), c.restoreCommand(), c.doctorCommand())
	addGroup(root, "Set up:",
		c.initCommand(), awOnly(c.trustCommand()), awOnly(c.shellInitCommand()), awOnly(c.hookCommand()), awOnly(c.mcpCommand()))
	root.AddCommand(c.versionCommand(), c.tidyCommand(), c.variablesCommand(), c.reapCommand(), c.launchCommand())
	root.Long = root.Short + ".\n\n" + mageNote(root)
	addHelp(root)
}

// mageNote says which commands Mage lacks.
func mageNote(root *cobra.Command) string {
	var lacking []string
	for _, cmd := range root.Commands() {
		if !cmd.Hidden && !runsUnderMage(cmd) {
			lacking = append(lacking, cmd.Name())
		}
	}
	return "Each command is a Mage target too, except for these:\n  " + strings.Join(lacking, ", ") + ", completion, help"
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// awOnlyMark is the annotation of a command that Mage does not have.
const awOnlyMark = "aw-only"

func awOnly(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{awOnlyMark: "true"}
	return cmd
}

// runsUnderMage reports whether both front ends have a command. A command in no group is about aw itself.
func runsUnderMage(cmd *cobra.Command) bool {
	return cmd.GroupID != "" && cmd.Annotations[awOnlyMark] == ""
}
