// Package consent lets the user pass one call that the gate has blocked. The gate calls Redeem, and `allow`
// calls Allow.
//
// The records are in the user's state folder, so the id works from any folder, and nothing in a repository
// can supply one.
package consent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"viberevert/git/disk"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
	"viberevert/rules/userstate"
)

const (
	// Lifetime is how long a consent waits for its call.
	Lifetime      = time.Hour
	blockLifetime = 24 * time.Hour
	// sameCallWindow is how long after one hook another may hear of the same call.
	sameCallWindow = time.Minute
	idLength       = 8
	maxCallLength  = 4096

	blockSuffix   = ".json"
	consentSuffix = ".allowed"
)

// Block is a call that the gate has refused.
type Block struct {
	// Digest stands for the conversation, the folder, the whole call and the rules that stop it.
	Digest       string    `json:"digest"`
	At           time.Time `json:"at"`
	Dir          string    `json:"dir"`
	Conversation string    `json:"conversation"`
	Call         string    `json:"call"` // for the user to read, with secrets masked
	Reason       string    `json:"reason"`

	// PassedBy are the hooks that have let the call through, from PassedAt on.
	PassedBy []string  `json:"passed_by,omitempty"`
	PassedAt time.Time `json:"passed_at,omitzero"`
}

// ID is the name by which the user allows the call.
func (b Block) ID() string { return b.Digest[:min(idLength, len(b.Digest))] }

func pathOf(name string) string { return userstate.Path("blocked-calls", name) }

func read(id string) (block Block, err error) {
	if len(id) != idLength || strings.Trim(id, "0123456789abcdef") != "" {
		return Block{}, fs.ErrNotExist
	}
	return block, workspace.ReadJSON(pathOf(id+blockSuffix), &block)
}

func (b Block) save() error {
	data, _ := json.Marshal(b) // strings and times always encode
	return workspace.WriteFile(pathOf(b.ID()+blockSuffix), data)
}

// Redeem reports whether the user has allowed a call, and uses that consent up. Otherwise it records the
// block. Some agents run two hooks for one call, so each hook may pass it once.
func Redeem(block Block, hook string) (allowed bool, err error) {
	if err := os.MkdirAll(pathOf(""), 0o700); err != nil {
		return false, err
	}
	lock := flock.New(pathOf(""), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer lock.Close()
	now := time.Now().UTC()
	known, err := read(block.ID())
	if err == nil && known.Digest == block.Digest {
		isSameCall := now.Sub(known.PassedAt) < sameCallWindow && !slices.Contains(known.PassedBy, hook)
		switch {
		case known.takeConsent():
			known.PassedAt, known.PassedBy = now, []string{hook}
			return true, known.save()
		case isSameCall:
			known.PassedBy = append(known.PassedBy, hook)
			return true, known.save()
		case known.PassedAt.IsZero() && now.Sub(known.At) < Lifetime:
			return false, nil
		}
	}
	removeOld()
	_ = os.Remove(pathOf(block.ID() + consentSuffix)) // a consent that is older than its block cannot be the user's
	masked := secrets.Mask(block.Call[:min(len(block.Call), 4*maxCallLength)])
	if len(masked) > maxCallLength {
		masked = strings.ToValidUTF8(masked[:maxCallLength], "") + " [and more]"
	}
	block.At, block.Call = now, masked
	return false, block.save()
}

// takeConsent removes the consent's file, and reports whether it was valid. A file that appeared during a
// call of the agent is not, since the agent may have written it.
func (b Block) takeConsent() bool {
	file := pathOf(b.ID() + consentSuffix)
	stat, err := disk.Lstat(file)
	if err != nil || os.Remove(file) != nil {
		return false
	}
	given := time.Unix(0, stat.Changed)
	return time.Since(given) < Lifetime && !b.agentRanCallNear(given)
}

// clockTick is how far a file's time may lag behind the clock.
const clockTick = 10 * time.Millisecond

func (b Block) openWorkspace() (*workspace.Workspace, error) {
	if w, err := workspace.Open(b.Dir); err == nil {
		return w, nil
	}
	return workspace.FindOutside(b.Dir)
}

// agentRanCallNear allows for a file's time: the file was written at that moment, or up to a tick later.
func (b Block) agentRanCallNear(moment time.Time) bool {
	w, err := b.openWorkspace()
	if err != nil { // nothing has been recorded, so no call has run
		return false
	}
	defer w.Close()
	s := session.ForConversation(w, b.Conversation)
	if s == nil {
		return false
	}
	ran, err := s.RanCallBetween(b.At, moment, moment.Add(clockTick))
	return ran || err != nil
}

// isAnyAgentAtWork is true during a turn's calls, and while a background command runs.
func (b Block) isAnyAgentAtWork() bool {
	w, err := b.openWorkspace()
	if err != nil {
		return false
	}
	defer w.Close()
	open, _ := session.ListOpen(w) // a session that cannot be read records no agent
	return slices.ContainsFunc(open, func(s *session.Session) bool { return s.HasHooks() && s.IsAtWork() })
}

// Allow lets a blocked call through, the next time that the agent makes it.
// underAgent says that an agent has started this process, or the terminal that it runs in.
func Allow(id string, underAgent bool) (Block, error) {
	block, err := read(strings.ToLower(strings.TrimSpace(id)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Block{}, fmt.Errorf("no blocked call has the id %q; `git viberevert allow` lists them", id)
	case err != nil:
		return Block{}, err
	case !block.PassedAt.IsZero():
		return Block{}, errors.New("that call has been let through once; allow it again after its next block")
	case block.agentRanCallNear(time.Now()):
		return Block{}, errors.New("a command that the agent started after the block is still running, " +
			"so this could be its doing; run this again when that has ended, or run the blocked command yourself")
	case underAgent && block.isAnyAgentAtWork():
		return Block{}, errors.New("this terminal was started by an agent; run this in one of your own")
	}
	// The pauses keep the file's time clear of the agent's calls before and after.
	time.Sleep(clockTick)
	defer time.Sleep(clockTick)
	return block, os.WriteFile(pathOf(block.ID()+consentSuffix), []byte(block.Digest), 0o600)
}

// Waiting lists the blocked calls that can be allowed, oldest first.
func Waiting() (blocks []Block) {
	entries, _ := os.ReadDir(pathOf("")) // there may be none
	for _, entry := range entries {
		block, err := read(strings.TrimSuffix(entry.Name(), blockSuffix))
		if err == nil && block.PassedAt.IsZero() && time.Since(block.At) < blockLifetime {
			blocks = append(blocks, block)
		}
	}
	slices.SortFunc(blocks, func(a, b Block) int { return a.At.Compare(b.At) })
	return blocks
}

func removeOld() {
	entries, _ := os.ReadDir(pathOf("")) // there may be none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > blockLifetime {
			_ = os.Remove(pathOf(entry.Name())) // the next block tries again
		}
	}
}
