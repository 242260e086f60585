package session

import (
	"encoding/json"
	"slices"
)

// Part names a span, so that a session can remember which ones a rollback has removed.
type Part struct {
	Mark   int  `json:"mark"`
	Step   int  `json:"step"`
	Unsure bool `json:"unsure,omitempty"`
	// Picked says that a selection took it back, while later steps stayed.
	Picked bool `json:"picked,omitempty"`
}

// allSteps stands for every span that follows a mark.
const allSteps = -1

// WholeMarks converts from storage format 1, which names what was taken back by the places of marks.
func WholeMarks(places []int) (parts []Part) {
	for _, place := range places {
		parts = append(parts, Part{Mark: place, Step: allSteps})
	}
	return parts
}

// UnmarshalJSON also reads the bare number of format 1.
func (p *Part) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &p.Mark) == nil {
		p.Step = allSteps
		return nil
	}
	type fields Part
	return json.Unmarshal(data, (*fields)(p))
}

// Part names the span.
func (s Span) Part() Part { return Part{Mark: s.Mark, Step: s.Step, Unsure: s.Owner == Unsure} }

// IsTakenBack reports whether a rollback has removed the span's changes.
func (s *Session) IsTakenBack(span Span) bool {
	picked := span.Part()
	picked.Picked = true
	return s.IsRewound(span) || s.hasTakenBack(picked)
}

// IsRewound reports whether the span was taken back together with all that followed it. A later rollback skips
// such a span. It does not skip a picked one, since the steps around that merge best if all are reversed.
func (s *Session) IsRewound(span Span) bool {
	whole := Part{Mark: span.Mark, Step: allSteps}
	return s.hasTakenBack(span.Part()) || slices.Contains(s.TakenBack, whole)
}

func (s *Session) hasTakenBack(part Part) bool {
	return slices.ContainsFunc(s.TakenBack, func(taken Part) bool {
		if s.Kind == Watch {
			taken.Mark = part.Mark // a step that is taken back before it has settled gets its mark only then
		}
		return taken == part
	})
}
