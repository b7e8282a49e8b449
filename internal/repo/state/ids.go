package state

import (
	"crypto/rand"
	"strings"
	"time"
)

// NewID returns an id that is unique and sorts by time.
func NewID() string { return IDAt(time.Now()) }

// IDAt is NewID for another time than now.
func IDAt(at time.Time) string {
	stamp := at.UTC().Format("20060102-150405.000")
	return strings.Replace(stamp, ".", "", 1) + "-" + strings.ToLower(rand.Text()[:4])
}

// TimeOf returns when an id was made, or the zero time for anything else.
func TimeOf(id string) time.Time {
	const seconds, millis = len("20060102-150405"), 3
	if len(id) < seconds+millis {
		return time.Time{}
	}
	at, _ := time.Parse("20060102-150405.000", id[:seconds]+"."+id[seconds:seconds+millis])
	return at
}

// ShortID returns the random end of an id, which is what people are shown.
func ShortID(id string) string { return id[strings.LastIndexByte(id, '-')+1:] }
