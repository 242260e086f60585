package shell

import "slices"

// noteBackground follows what a command does about processes that outlive the line.
func (a *analyzer) noteBackground(c Command) {
	switch {
	case c.Host == Remote:
	case c.Program == "wait":
		a.hasJobs = false
	case c.Program == "nohup":
		a.hasJobs = true
	case detaches(c):
		a.hasDetached = true
	}
}

// detaches reports whether a command starts a process for which the shell cannot wait.
func detaches(c Command) bool {
	action := first(c.Operands)
	switch c.Program {
	case "disown", "daemonize", "systemd-run", "at", "batch":
		return true
	case "setsid":
		return !c.Has("-w", "--wait")
	case "screen":
		return c.Has("-d")
	case "tmux":
		return listed("new new-session new-window split-window send-keys", action)
	case "pm2", "forever":
		return listed("start restart", action)
	case "docker", "podman", "docker-compose", "podman-compose":
		starts := slices.ContainsFunc(c.Operands, func(word string) bool { return listed("up run exec", word) })
		return starts && c.Has("-d", "--detach")
	}
	return false
}

// LeavesProcess reports whether something that the script starts goes on after its end.
func (s *Script) LeavesProcess() bool { return s.hasJobs || s.hasDetached }
