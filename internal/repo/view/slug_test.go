package view

import (
	"regexp"
	"strings"
	"testing"
)

func TestASlugIsSafeAsTheNameOfADatabase(t *testing.T) {
	t.Parallel()
	form := regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)
	for label, start := range map[string]string{
		"login": "login_", "Fix+Log-in": "fix_log_in_", "29": "w_29_", "日本": "w_", "_x": "x_", strings.Repeat("a", 200): "aaaa",
	} {
		got := slug(label, "one repository")
		if !form.MatchString(got) || !strings.HasPrefix(got, start) || got == slug(label, "another repository") {
			t.Errorf("%q gives %q", label, got)
		}
	}
}
