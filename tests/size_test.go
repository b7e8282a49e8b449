//go:build unix

package tests

import (
	"flag"
	"testing"
)

// These tests spend their time starting processes, so they come in three sizes:
//
//	go test -short ./...   the first script of each folder
//	go test ./...          every script, and a sample of each long series
//	go test ./tests -long  everything, as in .ci/run
var long = flag.Bool("long", false, "also run the slow tests, and the whole of each series of kills and seeds")

// bySize returns the count for an ordinary run, or for a long one.
func bySize(ordinary, whole int) int {
	if *long {
		return whole
	}
	return ordinary
}

func skipUnlessLong(t *testing.T) {
	t.Helper()
	if !*long {
		t.Skip("it runs with -long")
	}
}

// leanRuntime is for the environment of aw. One thread and rarer collections save
// a tenth of its processor time. A long run and the race detector get the real thing.
func leanRuntime() []string {
	if *long || raceDetectorIsOn() {
		return nil
	}
	return []string{"GOMAXPROCS=1", "GOGC=400"}
}
