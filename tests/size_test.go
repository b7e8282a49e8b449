//go:build unix

package tests

import (
	"flag"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
)

// These tests spend their time starting processes, so they come in three sizes:
//
//	go test -short ./...   the first script of each folder
//	go test ./...          all but the slowest scripts, and a sample of each long series
//	go test ./tests -long  everything. AW_TEST_LONG=1 does the same for "go test ./...", as in .ci/run
var long = flag.Bool("long", os.Getenv("AW_TEST_LONG") != "", "also run the slow tests, and the whole of each series of kills and seeds")

// bySize returns the count for an ordinary run, or for a long one.
func bySize(ordinary, whole int) int {
	if *long {
		return whole
	}
	return ordinary
}

// sample returns every fourth of a series of like cases, or with -long all of them.
func sample[T any](cases []T) []T {
	var chosen []T
	for group := range slices.Chunk(cases, bySize(4, 1)) {
		chosen = append(chosen, group[0])
	}
	return chosen
}

// Many tests wait for a timer or for a background process, so two at a time for each core keep the cores busy.
func init() {
	testing.Init()
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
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
