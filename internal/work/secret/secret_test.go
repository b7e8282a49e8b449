package secret

import (
	"strings"
	"testing"
)

func TestEnvFilesAreKnownByName(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]bool{
		".env": true, "web/.env.local": true, ".ENV": true, ".env-prod": true, ".env.bak": true, "deploy/prod.env": true, ".envrc": true, ".dev.vars": true,
		".env.example": false, ".env.local.sample": false, "example.env": false, ".env.dist": false, ".env-template": false,
		"env.go": false, ".env.d.ts": false, "src/vite.env.d.ts": false, ".environment": false, ".env/notes.txt": false,
	} {
		if got := IsEnvFile(file); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestPrivateKeysAreFound(t *testing.T) {
	t.Parallel()
	header := "-----BEGIN RSA " + "PRIVATE KEY-----"
	body := strings.Repeat("Ab3/", 16)
	key := header + "\n" + body + "\n"
	for name, c := range map[string]struct {
		content string
		want    int
	}{
		"a key file":         {key, 1},
		"a header alone":     {header + "\n", 1},
		"two after a remark": {"Bag Attributes\r\n" + key + key, 2},
		"in JSON":            {`{"private_key": "` + header + `\n` + body + `"}`, 1},
		"in YAML":            {"key: |\n  " + header + "\n  " + body, 1},
		"in source code":     {`const k = "` + header + `\n" +` + "\n\t\"" + body, 1},
		"encrypted":          {"x\n" + header + "\nProc-Type: 4,ENCRYPTED", 1},
		"age":                {"AGE-SECRET-KEY-1" + strings.Repeat("Q", 58), 1},
		"PuTTY":              {"PuTTY-User-Key-File-3: ssh-ed25519\r\n" + "Encryption: none", 1},
		"across two chunks":  {strings.Repeat("x", chunkSize-10) + key + strings.Repeat("y", chunkSize), 1},
		"where chunks meet":  {strings.Repeat("x", chunkSize+10) + key + strings.Repeat("y", chunkSize), 1},
		"a parser":           {`if strings.HasPrefix(text, "` + header + `") {`, 0},
		"a manual":           {"Paste:\n" + header + "\n...\n", 0},
		"a public key":       {"-----BEGIN PUBLIC KEY-----\n" + body, 0},
		"nothing":            {"", 0},
	} {
		if got, err := FindKeys(strings.NewReader(c.content)); len(got) != c.want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
