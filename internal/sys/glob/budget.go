package glob

// The effort that one call of Overlap may take, in steps. A step is one look at
// a pair of tokens. The limit allows for two lists of a thousand paths.
const (
	maxSteps = 50_000_000
	// stepsPerByte is charged for each byte of a parsed pattern, so the budget bounds memory too.
	stepsPerByte = 16
)

// budget is the steps that are left. Once it has run out, every comparison
// answers at once that the patterns overlap.
type budget struct{ steps int }

// spend takes steps from the budget, and reports whether it had them.
func (b *budget) spend(steps int) bool {
	b.steps = max(b.steps-steps, -1)
	return !b.ranOut()
}

func (b *budget) ranOut() bool { return b.steps < 0 }
