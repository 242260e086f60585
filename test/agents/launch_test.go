package agents

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// headless starts the agent for one prompt, with no terminal. What it returns waits for the agent's end.
func (p *project) headless(args []string) (wait func()) {
	p.Helper()
	output, err := os.CreateTemp(p.base, "output")
	p.check(err)
	defer output.Close()
	process := p.command(p.startIn, slices.Concat(p.agent.program, args)...)
	process.Stdout, process.Stderr = output, output
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.check(process.Start())
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	p.Cleanup(func() {
		if p.Failed() || *verbose {
			p.Logf("the agent printed:\n%s", p.run(p.base, 0, "cat", output.Name()))
		}
	})
	return func() {
		p.Helper()
		select {
		case err := <-ended:
			p.check(err)
		case <-time.After(patience):
			p.Fatal("the agent did not end")
		}
	}
}

// processes maps the id of each process that was started for this project to its command line.
func (p *project) processes() map[int]string {
	found := map[int]string{}
	entries, err := os.ReadDir("/proc")
	p.check(err)
	for _, entry := range entries {
		// What is no process, or has just ended, reads as empty.
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		commandLine, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
		pid, _ := strconv.Atoi(entry.Name())
		if pid > 0 && slices.Contains(strings.Split(string(environment), "\x00"), "HOME="+p.home) {
			found[pid] = strings.TrimSpace(strings.ReplaceAll(string(commandLine), "\x00", " "))
		}
	}
	return found
}

func (p *project) runs(commandLine string) bool {
	return slices.Contains(slices.Collect(maps.Values(p.processes())), commandLine)
}

// endProcesses also ends those that have left the agent's process group.
func (p *project) endProcesses() {
	p.await("the project's processes to end", func() bool {
		running := p.processes()
		for pid := range running {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
		}
		return len(running) == 0
	})
}

// terminal is the agent in its interactive mode. A tmux server of its own renders the screen.
type terminal struct{ *project }

func (p *project) interactive(args []string) terminal {
	p.Helper()
	t := terminal{p}
	p.write(p.home+"/.tmux.conf", "set -g remain-on-exit on\nset -g status off\n")
	t.tmux(slices.Concat([]string{"new-session", "-d", "-x", "200", "-y", "100", "env"}, p.agent.program, args)...)
	p.Cleanup(func() {
		if p.Failed() || *verbose {
			p.Logf("the screen:\n%s", t.screen().content)
		}
	})
	return t
}

func (t terminal) tmux(args ...string) string {
	t.Helper()
	return strings.TrimSpace(t.run(t.startIn, 0, append([]string{"tmux", "-S", t.base + "/tmux"}, args...)...))
}

func (t terminal) screen() text { return text{t.T, "the screen", t.tmux("capture-pane", "-p")} }

func (t terminal) shows(part string) bool { return strings.Contains(t.screen().content, part) }

func (t terminal) awaitText(part string) text {
	t.Helper()
	t.await("the screen to show "+part, func() bool { return t.shows(part) })
	return t.screen()
}

func (t terminal) press(key string) { t.tmux("send-keys", key) }

// submit pastes a prompt and sends it.
func (t terminal) submit(prompt string) {
	t.Helper()
	t.tmux("set-buffer", prompt, ";", "paste-buffer", "-p")
	t.awaitText(prompt)
	earlier := len(t.hookRuns())
	t.pressUntil("Enter", func() bool {
		return slices.ContainsFunc(t.hookRuns()[earlier:], func(run hookRun) bool { return run.event == "turn-start" })
	})
}

func (t terminal) pressUntil(key string, done func() bool) {
	t.Helper()
	t.insist(func() { t.press(key) }, done)
}

// insist repeats keys that show no effect, as a user would: agents drop those that come just after a paste
// or a redraw.
func (t terminal) insist(press func(), done func() bool) {
	t.Helper()
	var pressed time.Time
	t.await("the agent to react to a key", func() bool {
		if done() {
			return true
		}
		if time.Since(pressed) > 5*time.Second {
			press()
			pressed = time.Now()
		}
		return false
	})
}

func (t terminal) interrupt() {
	t.Helper()
	notices := func() int { return t.screen().count(t.agent.interrupted) }
	earlier := notices()
	t.insist(func() { t.agent.interrupt(t) }, func() bool { return notices() > earlier })
}

// endTurn has the model stop, and waits until the gate has heard of it.
func (t terminal) endTurn() {
	t.Helper()
	t.awaitHook("stop", func() { t.model.main.answer() })
}
