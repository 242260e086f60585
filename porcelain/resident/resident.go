// Package resident keeps a recorder running for one conversation in a large tree, since starting
// git-viberevert costs as much as recording a step. The resident remembers nothing between two
// notices, so it does just what a new process would, and it may end or be killed at any time.
//
// The gate calls Ask, and Start after it has had to run a recorder. The recorder calls Serve.
package resident

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/policy"
)

const (
	// greetingPatience is how long the gate waits for a busy resident, before it runs a recorder itself.
	greetingPatience = 250 * time.Millisecond
	// noticePatience is how long the resident waits for a gate to send its notice, or to take the reply.
	noticePatience = 5 * time.Second
	// MaxIdle ends a resident whose agent may have left without a word.
	MaxIdle = 10 * time.Minute
	// checkInterval is how often an idle resident looks whether its session is still open.
	checkInterval = time.Second
	// acceptPause keeps a failure that lasts from taking a whole core.
	acceptPause = 10 * time.Millisecond
)

// Option is the option of `record` that makes it a resident. The fields of a Post follow as arguments.
const Option = "resident"

// Post is what one resident serves: one conversation in one working tree.
type Post struct {
	Root, GitDir string // of the working tree
	Conversation string // its notice.SessionKey
}

func postOf(n notice.Notice) Post {
	tree := policy.Locate(n.Dir)
	return Post{Root: tree.Root, GitDir: tree.GitDir, Conversation: notice.SessionKey(n.Agent, n.AgentSession)}
}

// accepts is true of the frequent notices. The others read the whole tree, and should give their memory back.
// A sandboxed command may reach the socket, so no notice may lead the resident into another folder.
func accepts(n notice.Notice) bool {
	frequent := []notice.Kind{notice.BeforeCall, notice.Approval, notice.AfterCall, notice.Activity}
	staysInTree := !n.NoRepository && len(n.Trees) == 0 && len(n.Outside) == 0
	return staysInTree && slices.Contains(frequent, n.Kind)
}

// relevantVariables are prefixes of the variables that the recorder or git
// reads. Agents vary others from hook to hook.
var relevantVariables = []string{"HOME=", "TMPDIR=", "SUDO_UID=", "XDG_", "GIT_", "VIBEREVERT_"}

// address is the socket's name. It differs for each program file and environment, so that a gate only finds
// a resident that behaves like the recorder which the gate would start itself.
func (p Post) address(program string) string {
	environment := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		begins := func(prefix string) bool { return strings.HasPrefix(pair, prefix) }
		return !slices.ContainsFunc(relevantVariables, begins) || begins(agents.LevelVariable+"=")
	})
	slices.Sort(environment)
	git, _ := exec.LookPath("git") // PATH itself differs between the user's hooks and a project's
	var version syscall.Stat_t
	_ = syscall.Stat(program, &version)           // one that is missing starts no resident
	mounts, _ := os.Readlink("/proc/self/ns/mnt") // a sandbox has its own
	return p.name(fmt.Sprint(program, version.Ino, version.Size, git, mounts, environment))
}

func (p Post) name(purpose string) string {
	sum := sha256.Sum256(fmt.Append(nil, os.Geteuid(), p, purpose))
	return "viberevert-" + hex.EncodeToString(sum[:16])
}

// response is a reply, or why there is none.
type response struct {
	Reply notice.Reply `json:"reply"`
	Error string       `json:"error,omitempty"`
}

// ErrAbsent says that no resident has seen the notice.
var ErrAbsent = errors.New("no resident recorder")

// Ask has the resident record a notice. Program is the path of git-viberevert.
func Ask(program string, n notice.Notice) (notice.Reply, error) {
	if !accepts(n) {
		return notice.Reply{}, ErrAbsent
	}
	connection, err := connect(postOf(n).address(program))
	if err != nil {
		return notice.Reply{}, ErrAbsent
	}
	defer connection.Close()
	// Send only after the greeting. Otherwise a busy resident could record a notice that the gate has given up on,
	// and has recorded by other means.
	if !isReadable(connection, greetingPatience) {
		return notice.Reply{}, ErrAbsent
	}
	if _, err := io.ReadFull(connection, make([]byte, len(greeting))); err != nil {
		return notice.Reply{}, ErrAbsent
	}
	var answer response
	if json.NewEncoder(connection).Encode(n) != nil || json.NewDecoder(connection).Decode(&answer) != nil {
		return notice.Reply{}, errors.New("the recorder has ended unexpectedly; try again")
	}
	if answer.Error != "" {
		return notice.Reply{}, errors.New(answer.Error)
	}
	return answer.Reply, nil
}

// greeting is what the resident sends when it is ready for a notice.
const greeting = "\n"

// Start starts a resident for a notice's conversation, unless that has one. Without it hooks are only slower.
func Start(program string, n notice.Notice) {
	post := postOf(n)
	// Only one socket can have this name, so an environment that keeps changing does not start one for each call.
	singleton, err := listen(post.name("monopoly"))
	if err != nil {
		return
	}
	defer singleton.Close()
	listener, err := listen(post.address(program))
	if err != nil {
		return
	}
	defer listener.Close()
	process := exec.Command(program, "record", "--"+Option, post.Root, post.GitDir, post.Conversation)
	process.ExtraFiles = []*os.File{listener, singleton}
	// It outlives the hook and the agent's Ctrl-C, and does not keep the project's folder in use.
	process.Dir = "/"
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_ = process.Start()
}

// The descriptors that Start passes on.
const (
	listenerDescriptor  = 3
	singletonDescriptor = 4
)

// Serve records one notice after the other, and calls rest after each.
// It returns once the conversation's session is over, or has been silent for MaxIdle.
func (p Post) Serve(record notice.Recorder, rest func()) (isSilent bool) {
	dropInherited(listenerDescriptor, singletonDescriptor)
	listener := os.NewFile(listenerDescriptor, "listener")
	defer listener.Close()
	for lastUsed := time.Now(); time.Since(lastUsed) < MaxIdle; {
		if isReadable(listener, checkInterval) {
			connection, err := accept(listener)
			if err != nil {
				time.Sleep(acceptPause)
				continue
			}
			p.answer(connection, record)
			rest()
			lastUsed = time.Now()
		} else if !notice.HasOpenSession(p.GitDir, p.Conversation) {
			return false
		}
	}
	return true
}

// answer records the notice of one connection. If the connection breaks, the gate reports that.
func (p Post) answer(connection *os.File, record notice.Recorder) {
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(noticePatience))
	_, _ = connection.WriteString(greeting)
	var n notice.Notice
	if json.NewDecoder(connection).Decode(&n) != nil {
		return
	}
	if !accepts(n) || notice.SessionKey(n.Agent, n.AgentSession) != p.Conversation {
		return
	}
	n.Dir = p.Root
	reply, err := record(n)
	answer := response{Reply: reply}
	if err != nil {
		answer.Error = err.Error()
	}
	_ = connection.SetDeadline(time.Now().Add(noticePatience))
	_ = json.NewEncoder(connection).Encode(answer)
}
