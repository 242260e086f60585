package session

import (
	"bytes"
	"encoding/json"
	"os"
	"time"
)

// blockedFile is written by the gate.
const blockedFile = "blocked.jsonl"

// Block is a call that the gate refused.
type Block struct {
	ID      string    `json:"id,omitempty"` // for `allow`
	At      time.Time `json:"at"`
	Tool    string    `json:"tool"`
	Rule    string    `json:"rule"`
	Message string    `json:"message"`
}

// Blocks lists the session's refused calls, oldest first. It passes over a torn line.
func (s *Session) Blocks() (blocks []Block) {
	data, _ := os.ReadFile(s.Path(blockedFile)) // most sessions have none
	for line := range bytes.Lines(data) {
		var block Block
		if json.Unmarshal(line, &block) == nil {
			blocks = append(blocks, block)
		}
	}
	return blocks
}
