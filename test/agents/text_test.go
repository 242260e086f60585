package agents

import (
	"strings"
	"testing"
)

// text is something that the model or the user gets to read.
type text struct {
	t       *testing.T
	source  string
	content string
}

func (x text) has(parts ...string) text {
	x.t.Helper()
	for _, part := range parts {
		if !strings.Contains(x.content, part) {
			x.t.Errorf("%s lacks %q:\n%s", x.source, part, x.ending())
		}
	}
	return x
}

func (x text) count(part string) int { return strings.Count(x.content, part) }

// ending keeps an agent's system prompt out of a failure's message.
func (x text) ending() string { return x.content[max(0, len(x.content)-4000):] }
