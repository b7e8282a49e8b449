package spare

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPlainInstallDoesNothingElse(t *testing.T) {
	t.Parallel()
	for want, commands := range map[bool][]string{
		true: {
			"npm ci", "npm ci --prefer-offline --no-audit --no-fund", "CI=1 npm install --omit dev --loglevel=error",
			"yarn", "yarn --frozen-lockfile", "pnpm -C web install", "bun install # quickly",
			"go mod download && (cd web && npm ci)", "npm ci --prefix web\ncargo fetch --locked",
		},
		false: {
			"sh gen.sh", "npm ci && npm run build", "npm ci; make", "yarn build", "yarn --silent generate", "npm install ./local",
			"npm ci --script-shell=./run", "npm ci --install-links", "NODE_OPTIONS=--require=./hook.js npm ci", "PATH=bin npm ci",
			"./npm ci", "npm ci $FLAGS", "npm ci --omit $(sh gen.sh)", "npm ci < schema > out", "npm ci | tee log",
			"cd ../other && npm ci", "cd ~/other && npm ci", "npm ci --prefix=/other", "npm ci &&", "composer install",
		},
	} {
		for _, command := range commands {
			if isPlainInstall(command) != want {
				t.Errorf("%q: want plain to be %t", command, want)
			}
		}
	}
}

func TestTheProjectsOwnScriptsAndSourcesWidenAnInstall(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, content string
		want          bool
	}{
		{"package.json", `{"main": "./app.js", "scripts": {"test": "./test.sh"}, "dependencies": {"a": "^1", "b": "workspace:*"}}`, false},
		{"package.json", `{"scripts": {"postinstall": "node gen.js"}}`, true},
		{"package.json", `{"scripts": {"prepare": "tsc"}}`, true},
		{"package.json", `{"devDependencies": {"a": "file:../a"}}`, true},
		{"package.json", `{"dependenciesMeta": {"a": {"injected": true}}}`, true},
		{"package.json", `{"scripts": []}`, true},
		{"package.json", `{`, true},
		{"pnpm-lock.yaml", "resolution: {integrity: sha512-x}", false},
		{"pnpm-lock.yaml", "resolution: {directory: packages/a, type: directory}", true},
		{"binding.gyp", "", true},
		{".pnpmfile.cjs", "", true},
		{"app.js", "", false},
	} {
		file := filepath.Join(t.TempDir(), test.name)
		if err := os.WriteFile(file, []byte(test.content), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := makesInstallReadSources(file); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
