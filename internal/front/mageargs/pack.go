package mageargs

import "strings"

// Mage passes a target only the parameters in its signature, and ours are
// frozen. So the whole command line travels in the value of -owner, which every
// target takes, with a NUL before each word: no real argument can contain a NUL.
const separator = "\x00"

func pack(commandLine []string) string {
	return "-owner=" + separator + strings.Join(commandLine, separator)
}

// Unpack returns the command line that Translate has put into a target's owner
// parameter. It reports false if the value is an ordinary owner.
func Unpack(owner string) (commandLine []string, packed bool) {
	words, packed := strings.CutPrefix(owner, separator)
	if !packed {
		return nil, false
	}
	return strings.Split(words, separator), true
}
