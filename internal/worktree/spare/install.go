package spare

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// installCommands fetch the packages that manifests and lock files list, and build nothing of the project's.
var installCommands = []string{
	"npm ci", "npm clean-install", "npm install", "npm i", "pnpm install", "pnpm i", "yarn", "yarn install",
	"bun install", "bun i", "bun ci", "go mod download", "cargo fetch",
}

// These flags and variables do not change which files an install reads.
var (
	plainSwitches = []string{
		"--frozen-lockfile", "--no-frozen-lockfile", "--prefer-frozen-lockfile", "--pure-lockfile", "--no-lockfile", "--no-package-lock",
		"--immutable", "--immutable-cache", "--check-cache", "--check-files", "--locked", "--frozen", "--no-save",
		"--offline", "--prefer-offline", "--prefer-online", "--audit", "--no-audit", "--fund", "--no-fund", "--no-update-notifier",
		"--silent", "-s", "--quiet", "-q", "--verbose", "--progress", "--no-progress", "--no-color", "--non-interactive",
		"--production", "--prod", "--no-optional", "--ignore-optional", "--ignore-engines", "--ignore-scripts",
		"--legacy-peer-deps", "--strict-peer-deps", "--force", "--shamefully-hoist", "--recursive", "-r", "--workspaces", "--include-workspace-root",
	}
	plainOptions = []string{
		"--omit", "--include", "--loglevel", "--reporter", "--registry", "--cache", "--cache-folder", "--store-dir", "--network-timeout",
		"--workspace", "--filter",
	}
	// folderOptions say where to install.
	folderOptions  = []string{"--prefix", "--cwd", "--dir", "-C"}
	plainVariables = []string{"CI", "NODE_ENV"}
)

// isPlainInstall reports whether a shell command does nothing but install packages in the checkout.
func isPlainInstall(command string) bool {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(script) {
		if !isPlainNode(node) {
			return false
		}
	}
	return true
}

// isPlainNode checks one node of a command's syntax tree, without its children. Redirections and
// expansions are not plain.
func isPlainNode(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.File, *syntax.Stmt, *syntax.Subshell, *syntax.Word, *syntax.Lit:
		return true
	case *syntax.BinaryCmd:
		return node.Op == syntax.AndStmt || node.Op == syntax.OrStmt
	case *syntax.Assign:
		return node.Name != nil && slices.Contains(plainVariables, node.Name.Value)
	case *syntax.CallExpr:
		var args []string
		for _, word := range node.Args {
			args = append(args, word.Lit())
		}
		return isPlainCall(args)
	}
	return false
}

func isPlainCall(args []string) bool {
	if len(args) == 2 && args[0] == "cd" {
		return isInCheckout(args[1])
	}
	var words []string
	for i := 0; i < len(args); i++ {
		flag, value, hasValue := strings.Cut(args[i], "=")
		namesFolder := slices.Contains(folderOptions, flag)
		switch {
		case !strings.HasPrefix(flag, "-"):
			words = append(words, args[i])
		case namesFolder || slices.Contains(plainOptions, flag):
			if !hasValue && i+1 < len(args) {
				i++
				value = args[i]
			}
			if namesFolder && !isInCheckout(value) {
				return false
			}
		case !slices.Contains(plainSwitches, flag):
			return false
		}
	}
	return slices.Contains(installCommands, strings.Join(words, " "))
}

func isInCheckout(folder string) bool {
	return filepath.IsLocal(folder) && !strings.HasPrefix(folder, "~")
}
