package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// monitorSocket, in a git directory, is where `git fsmonitor--daemon` answers.
const monitorSocket = "fsmonitor--daemon.ipc"

// monitorPatience is how long an answer may take. A monitor that is slower saves no time.
const monitorPatience = time.Second

// ErrNoMonitor reports that git's file monitor does not run for the working tree.
var ErrNoMonitor = errors.New("no file monitor is running")

// MonitorReport is an answer of git's file monitor.
type MonitorReport struct {
	// Token stands for the moment of the answer.
	Token string
	// IsComplete is false if the monitor cannot tell what has changed, as after a restart.
	IsComplete bool
	// Paths are relative to the top. A folder's path stands for everything in it.
	Paths []string
}

// MonitorStart returns a time before the monitor began to watch, by the clock that stamps files. Git's
// token has that time in it, as in `builtin:0.PID.20270102T175512.345678Z:7`.
func (r MonitorReport) MonitorStart() (_ time.Time, isKnown bool) {
	var pid int
	var rest string
	if _, err := fmt.Sscanf(r.Token, "builtin:0.%d.%s", &pid, &rest); err != nil {
		return time.Time{}, false
	}
	text, _, _ := strings.Cut(rest, ":")
	made, err := time.Parse("20060102T150405.000000Z", text)
	return made.Add(-clockLag), err == nil
}

// ChangedSince asks the monitor what has changed since an earlier report's token, which may be empty.
func (r *Repo) ChangedSince(token string) (MonitorReport, error) {
	if token == "" {
		token = "builtin:none:0" // well-formed, and no monitor's: the answer is a fresh token
	}
	answer, err := r.askMonitor(token)
	if err != nil {
		return MonitorReport{}, err
	}
	fields := splitNUL(answer)
	if len(fields) == 0 {
		return MonitorReport{}, errors.New("the file monitor gave no token")
	}
	const everything = "/"
	return MonitorReport{Token: fields[0], IsComplete: !slices.Contains(fields, everything), Paths: fields[1:]}, nil
}

// MonitorSocket is the path of the socket, which git makes once the monitor watches the whole tree.
func (r *Repo) MonitorSocket() string { return filepath.Join(r.GitDir, monitorSocket) }

// StartMonitor returns once the monitor watches the whole tree. It changes no setting.
func (r *Repo) StartMonitor() error {
	cmd := r.Command("fsmonitor--daemon", "start", "--start-timeout=10")
	cmd.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it outlives the hook, and the agent's Ctrl-C
	return cmd.Run()
}

// StopMonitor tells the monitor to end. Unlike git's own command, it does not wait for ever for one that hangs.
func (r *Repo) StopMonitor() error {
	_, err := r.askMonitor("quit")
	return err
}

// askMonitor sends one request. Both directions are pkt-lines, ended by a flush.
func (r *Repo) askMonitor(request string) ([]byte, error) {
	connection, err := r.dialMonitor()
	if isAbsent(err) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrNoMonitor
	}
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	if err := connection.SetDeadline(time.Now().Add(monitorPatience)); err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(connection, "%04x%s0000", pktHeaderSize+len(request), request); err != nil {
		return nil, err
	}
	return readUntilFlush(bufio.NewReader(connection))
}

// maxSocketPath is the longest path by which a socket can be reached on every system.
const maxSocketPath = 100

func (r *Repo) dialMonitor() (net.Conn, error) {
	socket := r.MonitorSocket()
	if _, err := os.Lstat(socket); err != nil {
		return nil, err
	}
	if len(socket) > maxSocketPath {
		folder, err := os.MkdirTemp("/tmp", "viberevert-") // the user's own temporary folder may have a long path too
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		link := filepath.Join(folder, "monitor")
		if err := os.Symlink(socket, link); err != nil {
			return nil, err
		}
		socket = link
	}
	return net.DialTimeout("unix", socket, monitorPatience)
}

const pktHeaderSize = 4

// readUntilFlush joins pkt-lines. It fails for an answer that is cut short.
func readUntilFlush(input io.Reader) (data []byte, err error) {
	for {
		var header [pktHeaderSize]byte
		if _, err := io.ReadFull(input, header[:]); err != nil {
			return nil, err
		}
		size, err := strconv.ParseUint(string(header[:]), 16, 16)
		switch {
		case err == nil && size == 0:
			return data, nil
		case err != nil || size < pktHeaderSize:
			return nil, fmt.Errorf("%q begins no pkt-line", header)
		}
		payload := make([]byte, size-pktHeaderSize)
		if _, err := io.ReadFull(input, payload); err != nil {
			return nil, err
		}
		data = append(data, payload...)
	}
}
