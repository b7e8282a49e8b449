//go:build unix

package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// In this file, a place in an answer is spelled as in jq: ".rescues[].size".

// unpromisedPlaces have a promised type, but not a promised value.
var unpromisedPlaces = regexp.MustCompile(strings.Join([]string{
	`\.(next|detail|script|notes)$`,    // Prose, which a release may improve.
	`^\.(version|commit|go|platform)$`, // The build.
	`\.(size|freed_bytes)$`,            // How much a rescue takes,
	`^\.rescue[sd]\[\]\.path$`,         // and where it is kept.
}, "|"))

// unpromisedPlacesOf179e824 adds the places whose values follow from how
// checkpoints, branches and tasks are stored, and the prose of errors.
var unpromisedPlacesOf179e824 = regexp.MustCompile(strings.Join([]string{
	unpromisedPlaces.String(),
	`\.(message|hint|cause|differs|proof|clash|onto)$`,
	`^\.(checkpoints|history|rescued)\[\]\.id$`,
	`^\.(restored|saved)$`,
	`\.(log|text|machine)$`,
	`\.left_out\[\]$`,
	`\.(ahead|behind)$`,
}, "|"))

// varyingPlaces hold a value that differs from run to run.
var varyingPlaces = regexp.MustCompile(`\.(port|seconds|pid)$`)

// varyingTexts are the parts of a string that differ from run to run.
var varyingTexts = []struct {
	pattern     *regexp.Regexp
	placeholder string
}{
	{regexp.MustCompile(`\d{8}-\d{9}-\w{4}`), "<id>"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z`), "<time>"},
	{regexp.MustCompile(`\b[0-9a-f]{40}\b`), "<object>"},
	{regexp.MustCompile(`\b[0-9a-f]{7}\b`), "<short object>"},
	{regexp.MustCompile(`\bpid \d+`), "pid <pid>"},
}

// decodeAnswer parses output that must be exactly one JSON object.
func decodeAnswer(s *sandbox, output string) map[string]any {
	s.t.Helper()
	var answer map[string]any
	if err := json.Unmarshal([]byte(output), &answer); err != nil {
		s.t.Fatalf("expected one JSON object: %v\n%s", err, output)
	}
	return answer
}

// maskPlaces replaces each value at one of some places with its type.
func maskPlaces(answer any, places *regexp.Regexp) any {
	return rewriteJSON("", answer, func(place string, value any) any {
		if places.MatchString(place) {
			return jsonType(value)
		}
		return value
	})
}

// maskVarying replaces what differs from run to run. The sandbox is in work.
func maskVarying(answer any, work string) any {
	return rewriteJSON("", answer, func(place string, value any) any {
		if varyingPlaces.MatchString(place) {
			return jsonType(value)
		}
		text, isText := value.(string)
		if !isText {
			return value
		}
		text = strings.ReplaceAll(text, work, "<work>")
		for _, varying := range varyingTexts {
			text = varying.pattern.ReplaceAllString(text, varying.placeholder)
		}
		return text
	})
}

// rewriteJSON returns a copy of value, with rewrite applied to it and then to all that it holds.
func rewriteJSON(place string, value any, rewrite func(place string, value any) any) any {
	switch rewritten := rewrite(place, value).(type) {
	case map[string]any:
		object := map[string]any{}
		for key, member := range rewritten {
			object[key] = rewriteJSON(place+"."+key, member, rewrite)
		}
		return object
	case []any:
		list := []any{}
		for _, item := range rewritten {
			list = append(list, rewriteJSON(place+"[]", item, rewrite))
		}
		return list
	default:
		return rewritten
	}
}

func jsonType(value any) string {
	switch value.(type) {
	case map[string]any:
		return "<any object>"
	case []any:
		return "<any list>"
	case string:
		return "<any string>"
	case float64:
		return "<any number>"
	case bool:
		return "<any boolean>"
	}
	return "<null>"
}

// jsonDifferences lists where got breaks the promise made by want. Objects may
// have gained keys; lists must have the same length and order.
func jsonDifferences(place string, got, want any) []string {
	if jsonType(got) != jsonType(want) {
		return []string{fmt.Sprintf("%s is %#v, want %#v", place, got, want)}
	}
	switch want := want.(type) {
	case map[string]any:
		return objectDifferences(place, got.(map[string]any), want)
	case []any:
		return listDifferences(place, got.([]any), want)
	}
	// A message is prose, to which a release may add.
	if message, isText := want.(string); isText && place == ".error.message" && strings.HasPrefix(got.(string), message) {
		return nil
	}
	if got != want {
		return []string{fmt.Sprintf("%s is %#v, want %#v", place, got, want)}
	}
	return nil
}

func objectDifferences(place string, got, want map[string]any) []string {
	var differences []string
	for _, key := range slices.Sorted(maps.Keys(want)) {
		member, present := got[key]
		if !present {
			differences = append(differences, fmt.Sprintf("%s.%s is missing", place, key))
			continue
		}
		differences = append(differences, jsonDifferences(place+"."+key, member, want[key])...)
	}
	return differences
}

func listDifferences(place string, got, want []any) []string {
	if len(got) != len(want) {
		return []string{fmt.Sprintf("%s has %d items, want %d: %v", place, len(got), len(want), got)}
	}
	var differences []string
	for i := range want {
		differences = append(differences, jsonDifferences(fmt.Sprintf("%s[%d]", place, i), got[i], want[i])...)
	}
	return differences
}
