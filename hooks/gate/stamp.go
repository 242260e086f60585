package gate

import (
	"os"
	"strings"
	"time"

	"viberevert/hooks/agents"
)

// The stamp is an empty memo whose time says when an agent's hooks last fired in a project.

func stampMemo(agent *agents.Agent) string { return "." + agent.Key + "-fired" }

func stampPath(agent *agents.Agent, root string) string {
	return memoPath(agent, root, stampMemo(agent))
}

func (h hook) stampFired() {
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

// LastFiredAnywhere is the latest of those times in all projects.
func LastFiredAnywhere(agent *agents.Agent) (latest time.Time) {
	memos, _ := os.ReadDir(memoDir()) // without the folder, none has fired
	for _, memo := range memos {
		if !strings.HasSuffix(memo.Name(), stampMemo(agent)) {
			continue
		}
		if info, err := memo.Info(); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
