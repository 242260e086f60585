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

// A memo is a small file in which one event of a conversation leaves something for a later one.
// It belongs to no repository. The gate can do without any memo, so failures are ignored.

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

// claimShare decides which of several hooks for one event records it. An imported hook leaves an event to the agent's
// own hooks only once those have been heard, since an agent does not load hooks that are installed while it runs.
func claimShare(p agents.Payload, root string) agents.Share {
	if findTwinOrClaim(p) {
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
	case share.RecordedElsewhere && writeMemo(memo, ""): // memos work, so the own hooks have not run
		return agents.Share{}
	}
	return share
}

// noteConversation follows a subagent's parents up to the user's conversation.
func noteConversation(p agents.Payload) string {
	conversation := cmp.Or(readMemo(memoPath(p.Agent, p.Session, subagentMemo)), p.Session)
	if own := memoPath(p.Agent, p.Subagent, subagentMemo); readMemo(own) != conversation {
		writeMemo(own, conversation)
	}
	return conversation
}
