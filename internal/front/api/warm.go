package api

// Warmed is the answer of warm.
type Warmed struct {
	// Spares counts the spares that are ready.
	Spares int `json:"spares"`
	Failure
}
