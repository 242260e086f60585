package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// hooksSuite times the hooks and the everyday commands, in turn with the peers' snapshots of the same change.
func hooksSuite(b *bench) {
	var columns columnTable
	compare := func(name string, p *project) {
		defer p.remove()
		columns.start(name)
		b.timeFirstCheckpoint(p, &columns)
		restore := b.preferProgramsIn(filepath.Join(b.tools, "conda", "bin")) // its git has a monitor
		b.timeBesidePeers(p, &columns)
		restore()
		timeWithoutMonitor(b.runs, p, &columns)
	}
	for _, count := range []int{100, 80_000} {
		compare(fmt.Sprint(count, " files"), b.generate(count))
	}
	if b.tree != "" {
		p := b.adopt(b.tree)
		compare(fmt.Sprintf("%s, %d files", filepath.Base(b.tree), len(p.files)), p)
	}
	columns.print("One changed file; in brackets, how many times quicker than the faster peer with its monitor")
}

var callHookNames = []string{"Hook before a command", "Hook after it", "Hook before an edit", "Hook after it "}

func (b *bench) timeBesidePeers(p *project, columns *columnTable) {
	peers := b.startPeers(p)
	defer peers.stop()
	const session = "tuned"
	defer p.endSession(session)
	contenders := slices.Concat(peers.snapshots(), []func() sample{p.timing(recipe...)}, p.callHooks(session))
	r := inTurn(3*b.runs, contenders...)
	faster := slices.MinFunc(r[:2], func(a, b sample) int { return cmp.Compare(a.took, b.took) })
	report := func(names []string, results []sample) {
		for i, name := range names {
			columns.set(name, fmt.Sprintf("%v (%s)", results[i], ratio(faster, results[i])))
		}
	}
	columns.set("Git with its monitor", r[0])
	columns.set("Jujutsu with Watchman", r[1])
	columns.set("Stock-git recipe", r[2])
	report(callHookNames, r[3:])
	columns.set("Peak memory of a hook", p.hookMemory(r[3:]).megabytes())

	p.endSession(session)
	p.run("git", "checkout", "-q", ".")
	hooks := p.callHooks("short")
	defer p.endSession("short")
	hooks[0]()
	hooks[1]()
	report([]string{"`status`", "`check`", "`rollback`, the preview", "`checkpoint`"}, inTurn(b.runs,
		p.timing(ours("status")...), p.timing(ours("check")...), p.timing(ours("rollback")...),
		p.edited(1, ours("checkpoint")...)))
	report([]string{"Hook after a new file", "Hook after `git add`", "Hook at a prompt", "Hook at a stop"},
		inTurn(b.runs, p.otherHooks("short")...))
}

// timeWithoutMonitor uses the machine's own git. Debian 12's has no monitor.
func timeWithoutMonitor(runs int, p *project, columns *columnTable) {
	defer p.endSession("plain")
	r := inTurn(runs, p.callHooks("plain")...)
	columns.set("No monitor: hook after a command", r[1])
	columns.set("No monitor: hook after an edit", r[3])
}

func (b *bench) timeFirstCheckpoint(p *project, columns *columnTable) {
	first := func() sample {
		check(os.RemoveAll(filepath.Join(p.dir, ".git", "viberevert")))
		return p.run(ours("checkpoint")...)
	}
	r := inTurn(min(b.runs, 3), first, p.timing(recipe...))
	columns.set("First checkpoint; the recipe", fmt.Sprintf("%v; %v", r[0], r[1]))
	columns.set("Its peak memory", r[0].megabytes())
}

const (
	beforeCall  = `"hook_event_name":"PreToolUse",`
	afterCall   = `"hook_event_name":"PostToolUse",`
	commandCall = `"tool_name":"Bash","tool_input":{"command":"make"}`
)

// callHooks are the contenders for the hooks before and after a command, and before and after an edit.
func (p *project) callHooks(session string) []func() sample {
	file := p.files[len(p.files)/2]
	around := func(before, after, tool string) []func() sample {
		return []func() sample{
			func() sample { return p.hook(before, session, beforeCall+tool) },
			func() sample {
				p.addLine(file)
				return p.hook(after, session, afterCall+tool)
			},
		}
	}
	edit := fmt.Sprintf(`"tool_name":"Write","tool_input":{"file_path":%q,"content":"x"}`, filepath.Join(p.dir, file))
	return slices.Concat(around("pre-bash", "post-tool", commandCall), around("pre-edit", "post-edit", edit))
}

// otherHooks are those after a command that makes a file, after one that stages it, at a prompt and at a stop.
func (p *project) otherHooks(session string) []func() sample {
	var made string
	count := 0
	after := func(work func()) func() sample {
		return func() sample {
			p.hook("pre-bash", session, beforeCall+commandCall)
			work()
			return p.hook("post-tool", session, afterCall+commandCall)
		}
	}
	return []func() sample{
		after(func() {
			count++
			made = fmt.Sprint(filepath.Dir(p.files[len(p.files)/2]), "/made_", count, ".c")
			p.write(made, p.code(1000))
		}),
		after(func() { p.run("git", "add", made) }),
		func() sample {
			prompt := fmt.Sprintf(`"hook_event_name":"UserPromptSubmit","prompt":"%d"`, count)
			return p.hook("turn-start", session, prompt)
		},
		func() sample { return p.hook("stop", session, `"hook_event_name":"Stop"`) },
	}
}

func (p *project) endSession(session string) {
	p.hook("session-end", session, `"hook_event_name":"SessionEnd"`)
}

// hookMemory is the peak of the hooks' own processes, or that of the project's resident recorder if it is higher.
func (p *project) hookMemory(hooks []sample) (peak sample) {
	for _, hook := range hooks {
		peak.memory = max(peak.memory, hook.memory)
	}
	for _, process := range must(filepath.Glob("/proc/[0-9]*")) {
		arguments, _ := os.ReadFile(process + "/cmdline") // it may have ended
		if !strings.Contains(string(arguments), "--resident\x00"+p.dir+"\x00") {
			continue
		}
		status, _ := os.ReadFile(process + "/status")
		if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
			peak.memory = max(peak.memory, must(strconv.ParseInt(strings.Fields(rest)[0], 10, 64))<<10)
		}
	}
	return peak
}

// hugeSuite times the hooks where the peers would take too long to set up.
func hugeSuite(b *bench) {
	defer b.preferProgramsIn(filepath.Join(b.tools, "conda", "bin"))()
	var columns columnTable
	timeHooks := func(p *project) {
		r := inTurn(3*b.runs, p.callHooks("huge")...)
		for i, name := range callHookNames {
			columns.set(name, r[i])
		}
		columns.set("Peak memory of a hook", p.hookMemory(r).megabytes())
		columns.set("Hook at a stop", inTurn(3, p.otherHooks("huge")...)[3])
		p.endSession("huge")
		p.remove()
	}
	for _, count := range []int{100, 800_000} {
		p := b.generate(count)
		p.files = []string{p.files[count/2]} // the whole list would count as the hooks' memory
		columns.start(fmt.Sprint(count, " files"))
		b.timeFirstCheckpoint(p, &columns)
		timeHooks(p)
	}
	p := b.generate(100)
	columns.start("200000 untracked files, made by the agent")
	p.hook("pre-bash", "huge", beforeCall+commandCall)
	for i := range 200_000 {
		p.write(fmt.Sprintf("data/set%d/part%d/item_%d.txt", i/2000, i/20%100, i), p.code(200))
	}
	p.hook("post-tool", "huge", afterCall+commandCall)
	timeHooks(p)
	columns.print("Very large trees")
}
