package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/activework/activework/internal/api"
)

const referenceIntro = `# Commands

<!-- Generated from the commands by "mage docs". Do not edit. -->

[Conventions](conventions.md) covers what all commands share: names, owners,
exit codes and JSON. Every command takes these flags; Mage has ` + "`-w DIR`" + ` in
place of ` + "`-C`" + `.
`

// Reference returns the command reference, in Markdown.
func Reference() string {
	root := describing()
	root.InitDefaultCompletionCmd()
	var out strings.Builder
	out.WriteString(referenceIntro + flagTable(root.PersistentFlags()))
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			describeInMarkdown(&out, cmd)
		}
	}
	return out.String()
}

func describeInMarkdown(out *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(out, "\n## %s\n\n    aw %s\n", cmd.Name(), cmd.Use)
	if cmd.GroupID == sharedGroup {
		fmt.Fprintf(out, "    mage %s%s\n", api.TargetName(cmd.Name()), strings.TrimPrefix(cmd.Use, cmd.Name()))
	}
	fmt.Fprintf(out, "\n%s\n", strings.TrimSpace(cmp.Or(cmd.Long, cmd.Short+".")))
	if len(cmd.Aliases) > 0 {
		fmt.Fprintf(out, "\nAliases: `%s`.\n", strings.Join(cmd.Aliases, "`, `"))
	}
	out.WriteString(flagTable(cmd.LocalFlags()))
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand
		}
		value, usage := pflag.UnquoteUsage(flag)
		if value != "" && flag.NoOptDefVal != "" {
			name += "[=" + value + "]"
			usage += " (default " + flag.NoOptDefVal + ")"
		} else if value != "" {
			name += " " + value
		}
		escape := strings.NewReplacer("|", `\|`).Replace
		fmt.Fprintf(&rows, "| `%s` | %s |\n", escape(name), escape(usage))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Effect |\n|---|---|\n" + rows.String()
}
