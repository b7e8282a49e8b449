package runner

import "testing"

func TestOnlyWhatTheRepositoryLackedIsASecret(t *testing.T) {
	t.Parallel()
	env := []includedFile{{path: ".env", blob: "private"}}
	before := startingPoint{
		pathsOf: map[string][]string{"sample": {".env.example"}, "settings": {".env.test"}, "fixture": {"test.pem"}},
		versionsAt: map[string][]fileVersion{
			".env.test": {{blob: "settings"}},
			"test.pem":  {{blob: "fixture", keys: []string{"old"}}},
			"manual.md": {{blob: "manual", copies: env}},
		},
	}
	for name, c := range map[string]struct {
		file fileVersion
		want string
	}{
		"a new env file":             {fileVersion{path: ".env", blob: "new"}, "an env file"},
		"the sample as an env file":  {fileVersion{path: ".env", blob: "sample"}, "an env file"},
		"a tracked env file, edited": {fileVersion{path: ".env.test", blob: "new"}, ""},
		"a tracked env file, moved":  {fileVersion{path: "web/.env.test", blob: "settings"}, ""},
		"a test key, moved":          {fileVersion{path: "other.pem", blob: "fixture", keys: []string{"old"}}, ""},
		"a remark above a test key":  {fileVersion{path: "test.pem", blob: "new", keys: []string{"old"}}, ""},
		"a test key, replaced":       {fileVersion{path: "test.pem", blob: "new", keys: []string{"real"}}, "a private key"},
		"a key store":                {fileVersion{path: "release.p12", blob: "new"}, "a private key"},
		"a sample made from .env":    {fileVersion{path: ".env.sample", blob: "new", copies: env}, "a copy of .env"},
		"a file that had that text":  {fileVersion{path: "manual.md", blob: "new", copies: env}, ""},
		"a copy of a mere sample":    {fileVersion{path: "notes", blob: "new", copies: []includedFile{{path: ".env", blob: "sample"}}}, ""},
	} {
		if got := before.secretIn(c.file); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
