package gate

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"viberevert/hooks/agents"
	"viberevert/rules/policy"
)

// traceBlock adds a line to the open session's blocked.jsonl, for `log`. The line has no text of the call, since the
// gate cannot mask secrets. The block stands without the line, so failures are ignored.
func (h hook) traceBlock(call agents.Call, hit policy.Hit, id string) {
	if h.project.place.GitDir == "" || h.share.RecordedElsewhere {
		return
	}
	for _, name := range slices.Backward(h.project.sessions) {
		var open struct {
			SessionID string `json:"session_id"`
		}
		data, err := os.ReadFile(h.project.frozenPath(name))
		isRead := err == nil && json.Unmarshal(data, &open) == nil
		if !isRead || !filepath.IsLocal(open.SessionID) {
			continue
		}
		line, _ := json.Marshal(map[string]any{ // these always encode
			"id": id, "at": time.Now().UTC(), "tool": call.Tool, "rule": hit.ID, "message": policy.OneLine(hit.Message),
		})
		folder := filepath.Join(h.project.place.CommonDir, "viberevert", "sessions", open.SessionID)
		appendLike(filepath.Join(folder, "blocked.jsonl"), filepath.Join(folder, "session.json"), append(line, '\n'))
		return
	}
}

// appendLike gives a new file the permissions of a model, which follow core.sharedRepository.
func appendLike(name, model string, data []byte) {
	info, err := os.Stat(model)
	if err != nil {
		return
	}
	if file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, info.Mode().Perm()); err == nil {
		_, _ = file.Write(data)
		_ = file.Close()
	}
}
