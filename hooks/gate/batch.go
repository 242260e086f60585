package gate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
)

// When the agent itself refuses a call, no event ends it, and its step would stay open. So each
// call has a memo until its end is heard, and the end of its batch closes the calls that still
// have one. Without the memos, every batch would have to start the recorder.

func (h hook) openCallsDir() string { return memoPath(h.Agent, h.Session+" "+h.Subagent, callsMemo) }

func (h hook) openCallPath(id string) string {
	return filepath.Join(h.openCallsDir(), notice.SessionKey(h.Agent.Key, id))
}

func (h hook) tracksCalls() bool { return h.Agent.Wires(agents.BatchEnd) }

// rememberCall writes a call's memo. It leaves out the command, which could have a secret in it.
func (h hook) rememberCall(n notice.Notice) {
	if h.tracksCalls() && n.CallID != "" {
		memo, _ := json.Marshal(notice.Notice{CallID: n.CallID, Tool: n.Tool, Paths: n.Paths}) // strings always encode
		writeMemo(h.openCallPath(n.CallID), string(memo))
	}
}

func (h hook) forgetCall(id string) {
	if h.tracksCalls() && id != "" {
		_ = os.Remove(h.openCallPath(id))
	}
}

func (h hook) forgetCalls() {
	if h.tracksCalls() {
		_ = os.RemoveAll(h.openCallsDir())
	}
}

func (h hook) endBatch() agents.Answer {
	memos, _ := os.ReadDir(h.openCallsDir())
	var warnings []string
	for _, memo := range memos {
		var n notice.Notice
		if json.Unmarshal([]byte(readMemo(filepath.Join(h.openCallsDir(), memo.Name()))), &n) != nil {
			continue
		}
		h.forgetCall(n.CallID)
		n.Kind, n.EventID = notice.AfterCall, n.CallID
		if slices.Contains(h.EndedCalls, n.CallID) { // any other is a command of a skill, and has run
			n.Outcome = notice.NotRun
		}
		warnings = append(warnings, h.recordOrWarn(n))
	}
	return h.Answer(agents.Notify, message(warnings...))
}
