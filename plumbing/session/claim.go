package session

import (
	"math"
	"path"
	"slices"
	"strings"
	"time"
)

// claimKind says how a session may be changing the tree.
type claimKind int

const (
	editing    claimKind = iota // an edit tool, which writes the files that it names
	formatting                  // a formatter hook, just after an edit
	running                     // a shell command, an unknown tool, or whatever works under run or start
	background                  // a command that goes on after its call
	watching                    // a watch, which yields to every other claim
	restoring                   // our own rollback, which nothing of the session's may be mistaken for
)

// Doubt says why a change may be the session's or the user's.
type Doubt string

// The doubts.
const (
	DoubtBackground Doubt = "a background command of the agent was running"
	DoubtUnheard    Doubt = "the agent reported no end of its call"
	DoubtKilled     Doubt = "the session was killed, and it is not known when"
	DoubtOverlap    Doubt = "another session was at work too"
	DoubtWaiting    Doubt = "the call was waiting for your consent"
)

// stillOpen is the end of a claim that nothing has ended yet.
const stillOpen = math.MaxInt64

// longestSilentCall is how long a call that never reported its end still competes with
// another session's. No agent waits longer for a command.
const longestSilentCall = 15 * time.Minute

// claim is a stretch of time in which a session may have changed a working tree.
type claim struct {
	kind       claimKind
	session    string
	tree       string
	turn, step int
	began      int64    // the Order of its call
	from, to   int64    // values of Mark.Order
	paths      []string // the files of an editing or formatting claim
	earlier    []string // see Mark.Earlier
	doubt      Doubt
}

// names reports whether a path is one of the claim's files, or a folder that its call may have made for one.
// Letter case is ignored, as the disk may ignore it.
func (c *claim) names(name string) bool {
	return slices.ContainsFunc(c.paths, func(named string) bool {
		for ; named != "." && named != "/"; named = path.Dir(named) {
			if strings.EqualFold(named, name) {
				return true
			}
		}
		return false
	})
}

// competes reports whether the claim makes another session's shell step unsure, at a moment.
func (c *claim) competes(order int64) bool {
	return c.doubt != DoubtUnheard || order-c.began < int64(longestSilentCall)
}
