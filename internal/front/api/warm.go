package api

// Warmed is the answer of warm.
type Warmed struct {
	// Spares counts those that are ready.
	Spares int `json:"spares"`
	Failure
}
