package workspace

import "context"

type advance struct{ Branch string }

func (tx *tx) resumeAdvance(context.Context, *advance) error { return nil }
