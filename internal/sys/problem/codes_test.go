package problem_test

import (
	"bytes"
	"os"
	"regexp"
	"testing"
)

func TestEveryCodeIsInTheManual(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../../docs/json.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"codes.go", "../../worktree/doctor/finding.go"} {
		source, err := os.ReadFile(file)
		codes := regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1)
		if len(codes) == 0 {
			t.Fatalf("%s has no codes: %v", file, err)
		}
		for _, code := range codes {
			if !bytes.Contains(manual, []byte("`"+string(code[1])+"`")) {
				t.Errorf("docs/json.md does not list %s", code[1])
			}
		}
	}
}
