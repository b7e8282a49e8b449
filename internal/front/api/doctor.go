package api

import (
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/doctor"
)

// Diagnosis is the answer of doctor.
type Diagnosis struct {
	Problems []Finding `json:"problems"`
	Fixed    []Finding `json:"fixed"`
	Notes    []Finding `json:"notes"`
	Clean    bool      `json:"clean"`
	Failure
}

// Finding is one thing that doctor has found.
type Finding struct {
	Code    doctor.Code `json:"code"`
	Message string      `json:"message"`
	Hint    string      `json:"hint"`

	Hints []problem.Hint `json:"-"`
}

// Diagnosis sorts findings into their lists.
func (f Front) Diagnosis(findings []*doctor.Finding) *Diagnosis {
	diagnosis := &Diagnosis{Problems: []Finding{}, Fixed: []Finding{}, Notes: []Finding{}}
	for _, finding := range findings {
		list := &diagnosis.Problems
		hints := finding.Hints
		switch {
		case finding.Fixed:
			list = &diagnosis.Fixed
			hints = nil
		case finding.Note:
			list = &diagnosis.Notes
		case finding.Fixable():
			hints = append([]problem.Hint{problem.Run("repair it", "doctor", "--fix")}, hints...)
		}
		*list = append(*list, Finding{Code: finding.Code, Message: finding.Message, Hint: f.First(hints), Hints: hints})
	}
	diagnosis.Clean = len(diagnosis.Problems) == 0
	return diagnosis
}
