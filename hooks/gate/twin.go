package gate

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"viberevert/hooks/agents"
)

// With hooks in both the user's settings and a project's, an agent sends each payload twice.
// No file tells which of the two it really runs, so the first to arrive leaves a claim, and
// the other finds it.

const (
	claimsMemo    = ".claims"
	claimLifetime = 2 * timeLimit // some agents start the second hook only after the first
	maxClaims     = 100
)

// findTwinOrClaim reports whether another of our hooks has taken this payload.
// If none has, it leaves a claim for this one.
func findTwinOrClaim(p agents.Payload) bool {
	memo, err := openMemo(memoPath(p.Agent, p.Session, claimsMemo))
	if err != nil {
		return false
	}
	defer memo.Close()
	if syscall.Flock(int(memo.Fd()), syscall.LOCK_EX) != nil {
		return false
	}
	text, _ := io.ReadAll(memo) // a claim that is lost makes a hook count twice, at worst
	claims := slices.DeleteFunc(slices.Collect(strings.Lines(string(text))), isStale)
	event := p.Digest() + " " + string(p.Event) + " "
	own := event + fmt.Sprint(agents.HookScope()) + " "
	// An agent that imports Claude Code's hooks runs those of each file, and their commands are alike.
	isClaimed := func(claim string) bool { return strings.HasPrefix(claim, event) }
	mayRunTwice := p.Imported && p.EventID != ""
	if mayRunTwice && slices.ContainsFunc(claims, isClaimed) {
		return true
	}
	byOtherLevel := func(claim string) bool { return isClaimed(claim) && !strings.HasPrefix(claim, own) }
	twin := slices.IndexFunc(claims, byOtherLevel)
	if twin >= 0 {
		claims = slices.Delete(claims, twin, twin+1)
	} else {
		claims = append(claims[max(0, len(claims)-maxClaims):], fmt.Sprintf("%s%d\n", own, time.Now().Unix()))
	}
	rewrite(memo, "\n"+strings.Join(claims, "")) // never empty: ext4 flushes a file that was cut to nothing
	return twin >= 0
}

func isStale(claim string) bool {
	made, err := strconv.ParseInt(strings.TrimSpace(claim[strings.LastIndexByte(claim, ' ')+1:]), 10, 64)
	return err != nil || time.Since(time.Unix(made, 0)).Abs() > claimLifetime
}

func rewrite(memo *os.File, text string) {
	if _, err := memo.WriteAt([]byte(text), 0); err == nil {
		_ = memo.Truncate(int64(len(text)))
	}
}
