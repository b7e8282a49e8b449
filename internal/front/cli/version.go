package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
)

// release is set by the linker in the builds of "mage dist".
var release string

func thisBuild() *api.Version {
	build := &api.Version{Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	moduleVersion := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		moduleVersion = strings.Trim(info.Main.Version, "()")
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Commit = setting.Value
			}
		}
	}
	build.Version = cmp.Or(release, moduleVersion, "devel")
	return build
}

func (c *invocation) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and how it was built",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { present(c, thisBuild(), c.showVersion) },
	}
}

func (c *invocation) showVersion(build *api.Version) {
	words := []string{"aw", build.Version, build.Commit, build.Go, build.Platform}
	c.say(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
}
