package gate

import (
	"os"
	"time"

	"viberevert/hooks/agents"
)

// The stamp is an empty memo whose time says when an agent's hooks last fired in a project.

func stampPath(agent *agents.Agent, root string) string { return memoPath(agent, root, ".fired") }

func (h hook) stamp() {
	path, now := stampPath(h.Agent, h.project.home.Root), time.Now()
	if os.Chtimes(path, now, now) != nil {
		writeMemo(path, "")
	}
}

// LastFired says when an agent's hooks last reached the gate in the project at root, or is zero.
func LastFired(agent *agents.Agent, root string) time.Time {
	info, err := os.Stat(stampPath(agent, root))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
