package session

import (
	"testing"
	"time"
)

func TestRanCallBetween(t *testing.T) {
	at := time.UnixMilli
	marks := []Mark{
		{Kind: StepMark, Step: 1, At: at(100)},
		{Kind: AfterMark, CallFacts: CallFacts{Of: 1}, At: at(105)},
	}
	for name, c := range map[string]struct {
		since, from, to int64
		want            bool
	}{
		"before the call":          {0, 80, 90, false},
		"over its start":           {0, 92, 102, true},
		"around all of it":         {0, 98, 108, true},
		"over its end":             {0, 104, 114, true},
		"after it":                 {0, 106, 116, false},
		"a call that began sooner": {101, 104, 114, false},
	} {
		if got := ranCallBetween(marks, at(c.since), at(c.from), at(c.to)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
