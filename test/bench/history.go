package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/creack/pty"
)

const (
	historySessions = 200
	sessionSteps    = 25
	turnSteps       = 5
	screenLines     = 50
)

// historySuite compares a repository with 5,000 steps in 200 sessions with one that has a single session.
// Each session edits the first file once.
func historySuite(b *bench) {
	fresh, old := b.generate(1000), b.generate(1000)
	defer fresh.remove()
	defer old.remove()
	for p, count := range map[*project]int{fresh: 1, old: historySessions} {
		p.shell("git clone -q --bare . .git/remote.git; git remote add origin .git/remote.git; git fetch -q")
		for session := range count {
			p.converse(fmt.Sprint("session-", session), sessionSteps)
			p.run("git", "commit", "-qam", "a session's work")
		}
	}
	title := fmt.Sprintf("With %d steps in %d sessions", historySessions*sessionSteps, historySessions)
	table(title, "Command", "One session", "All", "Ratio")
	compare := func(name string, contender func(*project) func() sample) {
		r := inTurn(3*b.runs, contender(fresh), contender(old))
		row(name, r[0], r[1], ratio(r[1], r[0]))
	}
	file := old.files[0]
	compare("ui, first screen", func(p *project) func() sample { return p.untilShown("Turn 5", ours("ui")...) })
	compare("ui, with the diff", func(p *project) func() sample { return p.untilShown("@@", ours("ui")...) })
	compare("log --all, first screen", func(p *project) func() sample { return p.firstScreen(ours("log", "--all")...) })
	compare("log -- PATH, 200 edits", func(p *project) func() sample { return p.timing(ours("log", "--", file)...) })
	compare("blame, 200 edits", func(p *project) func() sample { return p.timing(ours("blame", file)...) })
	commands := [][]string{ours("checkpoint"), ours("sessions"), ours("log"), {"git", "status"}, {"git", "fetch"}}
	for _, argv := range commands {
		name := strings.TrimPrefix(strings.Join(argv, " "), "git viberevert ")
		compare(name, func(p *project) func() sample { return p.edited(1, argv...) })
	}
}

// longSessionSuite times the log of one session with 3,000 steps.
func longSessionSuite(b *bench) {
	const steps = 3000
	p := b.generate(1000)
	defer p.remove()
	p.converse("long", steps)
	r := inTurn(b.runs, p.firstScreen(ours("log")...), p.timing(ours("log")...))
	table(fmt.Sprintf("A session of %d steps", steps), "Command", "First screen", "All")
	row("log", r[0], r[1])
}

// converse records a whole conversation. Its first step edits the first file, and each later one another.
func (p *project) converse(session string, steps int) {
	for step := range steps {
		if step%turnSteps == 0 {
			p.hook("turn-start", session,
				fmt.Sprintf(`"hook_event_name":"UserPromptSubmit","prompt":"go on with %d"`, step))
		}
		p.hook("pre-bash", session, bashCall("make"))
		if step == 0 {
			p.addLine(p.files[0])
		} else {
			p.addLine(p.files[1+p.random.IntN(len(p.files)-1)])
		}
		p.hook("post-tool", session, strings.Replace(bashCall("make"), "PreToolUse", "PostToolUse", 1))
	}
	p.hook("session-end", session, `"hook_event_name":"SessionEnd"`)
}

// firstScreen is a contender that times a command until it has printed a screen, and then leaves as a pager would.
func (p *project) firstScreen(argv ...string) func() sample {
	return func() sample {
		process := p.command(argv...)
		output := must(process.StdoutPipe())
		result := timed(func() {
			check(process.Start())
			lines := bufio.NewScanner(output)
			for count := 0; count < screenLines && lines.Scan(); count++ {
			}
		})
		check(output.Close())
		_ = process.Wait() // it may end by SIGPIPE
		return result
	}
}

// untilShown is a contender that times a program on a terminal until it has drawn a text, and then presses q.
func (p *project) untilShown(text string, argv ...string) func() sample {
	return func() sample {
		process := p.command(argv...)
		process.Env = append(process.Environ(), "TERM=xterm-256color")
		var terminal io.ReadWriteCloser
		result := timed(func() {
			terminal = must(pty.StartWithSize(process, &pty.Winsize{Cols: 200, Rows: screenLines}))
			var drawn []byte
			for chunk := make([]byte, 1<<16); !bytes.Contains(drawn, []byte(text)); {
				drawn = append(drawn, chunk[:must(terminal.Read(chunk))]...)
			}
		})
		must(io.WriteString(terminal, "q"))
		_, _ = io.Copy(io.Discard, terminal) // Linux ends it with an error
		check(process.Wait())
		check(terminal.Close())
		return result
	}
}
