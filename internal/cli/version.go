package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// release is set by the linker in the builds of "mage dist".
var release string

type versionJSON struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	failed
}

func thisBuild() *versionJSON {
	build := &versionJSON{Version: release, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = cmp.Or(release, strings.Trim(info.Main.Version, "()"))
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				build.Commit = setting.Value
			}
		}
	}
	build.Version = cmp.Or(build.Version, "devel")
	return build
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and how it was built", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			build := thisBuild()
			a.say(strings.Join(strings.Fields("aw "+build.Version+" "+build.Commit+" "+build.Go+" "+build.Platform), " "))
			a.answer = build
		},
	}
}
