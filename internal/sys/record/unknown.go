package record

import (
	"bytes"
	"encoding/json"
	"slices"
)

// keepUnknown adds the unknown keys of the stored JSON to next, which is about to be written.
// Understood is the stored JSON after this build has decoded and encoded it again. So a key
// is unknown if stored has it and understood does not.
func keepUnknown(stored, understood, next json.RawMessage) json.RawMessage {
	if storedKeys, understoodKeys, nextKeys, ok := decodeAll[map[string]json.RawMessage](stored, understood, next); ok {
		for key, value := range storedKeys {
			_, known := understoodKeys[key]
			_, written := nextKeys[key]
			switch {
			case known && written:
				nextKeys[key] = keepUnknown(value, understoodKeys[key], nextKeys[key])
			case !known && !written:
				nextKeys[key] = value
			}
		}
		return encodeOr(nextKeys, next)
	}

	storedItems, understoodItems, nextItems, ok := decodeAll[[]json.RawMessage](stored, understood, next)
	if !ok || len(storedItems) != len(understoodItems) {
		return next
	}
	// An item of a list has no name, so only an unchanged item can be matched with the stored one.
	for i, item := range nextItems {
		if was := slices.IndexFunc(understoodItems, func(old json.RawMessage) bool { return bytes.Equal(old, item) }); was >= 0 {
			nextItems[i] = storedItems[was]
		}
	}
	return encodeOr(nextItems, next)
}

// decodeAll reports whether three values are all objects, or all lists.
func decodeAll[T map[string]json.RawMessage | []json.RawMessage](a, b, c json.RawMessage) (first, second, third T, ok bool) {
	ok = json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && json.Unmarshal(c, &third) == nil
	return first, second, third, ok && third != nil
}

func encodeOr[T map[string]json.RawMessage | []json.RawMessage](value T, otherwise json.RawMessage) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		return otherwise
	}
	return data
}
