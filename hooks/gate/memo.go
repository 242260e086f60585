package gate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/userstate"
)

// A memo is a small file with what one event of a conversation says and a later one
// needs. It belongs to no repository. The gate can do without one, so failures pass.

const (
	memoLifetime   = 30 * 24 * time.Hour
	unattendedMemo = ".unattended"
	callsMemo      = ".calls"
	ownHooksMemo   = ".own-hooks"
	subagentMemo   = ".conversation"
)

func memoDir() string { return userstate.Path("conversations") }

func memoPath(agent *agents.Agent, session, kind string) string {
	return filepath.Join(memoDir(), notice.SessionKey(agent.Key, session)+kind)
}

func readMemo(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func writeMemo(path, text string) (written bool) {
	return os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path, []byte(text), 0o600) == nil
}

func openMemo(path string) (*os.File, error) {
	memo, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	}
	return memo, err
}

func forgetOldMemos() {
	memos, _ := os.ReadDir(memoDir())
	for _, memo := range memos {
		if info, err := memo.Info(); err == nil && time.Since(info.ModTime()) > memoLifetime {
			_ = os.RemoveAll(filepath.Join(memoDir(), memo.Name()))
		}
	}
}

func rememberUnattended(p agents.Payload) {
	writeMemo(memoPath(p.Agent, p.Session, unattendedMemo), "yes")
}

func isUnattended(p agents.Payload) bool {
	return readMemo(memoPath(p.Agent, p.Session, unattendedMemo)) != ""
}

func forgetUnattended(p agents.Payload) { _ = os.Remove(memoPath(p.Agent, p.Session, unattendedMemo)) }

// shareOf leaves an event to the agent's own hooks only once they have been heard.
// It does not load those that are installed while it runs.
func shareOf(p agents.Payload, root string) agents.Share {
	if isTwin(p) {
		return agents.Share{RecordedElsewhere: true, AskedElsewhere: true}
	}
	share := p.Share(root)
	if !p.Agent.OwnHooksFirst {
		return share
	}
	memo := memoPath(p.Agent, p.Session, ownHooksMemo)
	switch {
	case readMemo(memo) != "":
	case !p.Imported:
		writeMemo(memo, "yes")
	case share.RecordedElsewhere && writeMemo(memo, ""): // so they could have left theirs
		return agents.Share{}
	}
	return share
}

// conversationOf follows a subagent's parents up to the user's conversation.
func conversationOf(p agents.Payload) string {
	conversation := cmp.Or(readMemo(memoPath(p.Agent, p.Session, subagentMemo)), p.Session)
	if own := memoPath(p.Agent, p.Subagent, subagentMemo); readMemo(own) != conversation {
		writeMemo(own, conversation)
	}
	return conversation
}
