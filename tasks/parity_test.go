package tasks_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/magefile/mage/parse"

	"github.com/activework/activework/internal/cli"
)

func TestEveryCommandAndFlagIsInBothFrontEnds(t *testing.T) {
	t.Parallel()
	pkg, err := parse.Package(".", []string{"args.go", "run.go", "targets.go"}, false)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile("targets.go")
	if err != nil {
		t.Fatal(err)
	}
	var inMage, inAW []string
	for _, target := range pkg.Funcs {
		name := strings.ToLower(target.Name)
		inMage = append(inMage, name)
		for _, arg := range target.Args {
			inMage = append(inMage, name+" "+arg.Name+" "+arg.Type+" "+arg.Comment)
		}
	}
	inMage = slices.DeleteFunc(inMage, func(entry string) bool { return strings.Contains(entry, "; also taken as") })
	for _, command := range cli.Shared() {
		name := strings.ToLower(cli.TargetName(command.Name))
		inAW = append(inAW, name)
		_, body, _ := strings.Cut(string(source), `run(ctx, "`+command.Name+`", `)
		body, _, _ = strings.Cut(body, "\n}")
		if strings.HasPrefix(body, "nil") != (command.Operand == "") {
			t.Errorf("%s takes an argument in only one front end", command.Name)
		}
		for _, flag := range command.Flags {
			kind, param := flag.Type, cli.TargetName(flag.Name)
			if kind != "bool" && kind != "int" {
				kind = "string"
			}
			inAW = append(inAW, name+" "+param+" "+kind+" "+flag.Usage)
			if !strings.Contains(body, `flag("`+flag.Name+`", `+param+`)`) {
				t.Errorf("the target %s does not pass --%s on", name, flag.Name)
			}
		}
	}
	for _, entry := range slices.Concat(inMage, inAW) {
		if mage, aw := slices.Contains(inMage, entry), slices.Contains(inAW, entry); mage != aw {
			t.Errorf("%q: in Mage %t, in aw %t", entry, mage, aw)
		}
	}
}
