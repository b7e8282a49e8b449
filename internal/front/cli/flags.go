package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/text"
)

// count is a flag that takes a whole number above zero, always in decimal.
type count struct{ value *int }

func (c count) Type() string { return "int" }

func (c count) String() string { return strconv.Itoa(*c.value) }

func (c count) Set(s string) error {
	n, err := strconv.Atoi(strings.TrimPrefix(s, "#"))
	if err != nil || n < 1 || n > 999_999_999 {
		return errors.New("expected a whole number above 0")
	}
	*c.value = n
	return nil
}

// duration is a flag that takes a duration above zero, in days too.
type duration struct{ value *time.Duration }

func (d duration) Type() string { return "duration" }

func (d duration) String() string {
	if *d.value == 0 {
		return "0"
	}
	return d.value.String()
}

var days = text.Regexp(`^(\d{1,5})d`)

func (d duration) Set(given string) error {
	var whole time.Duration
	if match := days().FindStringSubmatch(given); match != nil {
		n, _ := strconv.Atoi(match[1])
		whole = time.Duration(n) * 24 * time.Hour
		given = "0s" + given[len(match[0]):]
	}
	rest, err := time.ParseDuration(given)
	if err != nil || whole+rest <= 0 {
		return errors.New("expected a duration such as 90s, 30m, 8h or 2d")
	}
	*d.value = whole + rest
	return nil
}

// patterns is a flag that takes file patterns, and may be repeated.
type patterns struct{ value *[]string }

func (p patterns) Type() string { return "strings" }

func (p patterns) String() string { return strings.Join(*p.value, ",") }

func (p patterns) Set(s string) error {
	*p.value = append(*p.value, glob.Split(s)...)
	return nil
}

func claimFlags(cmd *cobra.Command, req *app.ClaimRequest) {
	flags := cmd.Flags()
	flags.StringVar(&req.Task, "task", "", "describe the work as `TEXT`")
	flags.Var(count{&req.Plan}, "plan", "claim plan `N` (a name like plan-29 implies it)")
	flags.StringVar(&req.Feature, "feature", "", "claim the feature `F`")
	flags.Var(patterns{&req.Files}, "files", "claim the files that match `GLOB,...`")
	flags.Var(count{&req.PID}, "pid", "keep the claim for process `PID` and its descendants, until it ends")
	offlineFlag(cmd, &req.Offline)
	flags.BoolVar(&req.Force, "force", false, "take the claim over, and accept overlaps with other claims")
}

func releaseFlags(cmd *cobra.Command, req *app.ReleaseRequest) {
	cmd.Flags().BoolVar(&req.Validate, "validate", false, "run the verify command first")
	cmd.Flags().StringVar(&req.Commit, "commit", "", "record `SHA` in the release history")
}

func fetchFlag(cmd *cobra.Command, fetch *bool) {
	cmd.Flags().BoolVar(fetch, "fetch", false, "fetch from the remote first")
}

func offlineFlag(cmd *cobra.Command, offline *bool) {
	cmd.Flags().BoolVar(offline, "offline", false, "where claims are shared, claim on this machine now and publish later")
}

func dryRunFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show what would happen, and change nothing")
}

// nonEmpty is a flag that takes text. It refuses an empty value, which is what an unset shell variable gives.
type nonEmpty struct{ value *string }

func (n nonEmpty) Type() string { return "string" }

func (n nonEmpty) String() string { return *n.value }

func (n nonEmpty) Set(given string) error {
	if given == "" {
		return errors.New("it is empty")
	}
	*n.value = given
	return nil
}

// givenFlags lists the flags that the caller gave, without the global flags.
func givenFlags(cmd *cobra.Command) []string {
	var given []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case !flag.Changed || flag.Value.Type() == "bool" && value == "false":
		case flag.Value.Type() == "bool":
			given = append(given, "--"+flag.Name)
		case flag.Value.Type() == "stringArray":
			values, _ := cmd.Flags().GetStringArray(flag.Name)
			for _, each := range values {
				given = append(given, "--"+flag.Name+"="+each)
			}
		default:
			given = append(given, "--"+flag.Name+"="+value)
		}
	})
	return given
}
