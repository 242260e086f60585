package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

// monitoredGit is the stock-git snapshot with an index that it keeps, and with git's file monitor.
var monitoredGit = []string{"sh", "-ec", `
git add -A
git update-ref refs/recipe "$(git commit-tree -p HEAD -m snapshot "$(git write-tree)")"`}

// hooksSuite times the hooks around a call, beside snapshots of the same change. All use a git that has a file monitor.
func hooksSuite(b *bench) {
	defer b.preferProgramsIn(filepath.Join(b.tools, "conda", "bin"))()
	table("Hooks around a call that changes one file; processor time in brackets", "Tree",
		"Before a command", "After it", "Before an edit", "After it", "Stock-git recipe", "Git with its monitor")
	compare := func(name string, p *project) {
		defer p.remove()
		twin := b.twinOf(p)
		defer twin.remove()
		twin.shell("git config core.fsmonitor true; git config core.untrackedCache true; git status")
		defer twin.run("git", "fsmonitor--daemon", "stop")
		report := func(name string) {
			defer p.hook("session-end", name, `"hook_event_name":"SessionEnd"`)
			contenders := append(p.callHooks(name), p.timing(recipe...), twin.edited(1, monitoredGit...))
			cells := []any{name}
			for _, result := range inTurn(b.runs, contenders...) {
				cells = append(cells, result.withProcessorTime())
			}
			row(cells...)
		}
		report(name)
		if len(p.files) >= monitoredSize {
			p.run("git", "config", "viberevert.monitor", "false")
			report(name + ", our monitor off")
		}
	}
	for _, count := range []int{100, 80_000} {
		compare(fmt.Sprint(count, " files"), b.generate(count))
	}
	if b.tree != "" {
		p := b.adopt(b.tree)
		compare(fmt.Sprintf("%s, %d files", filepath.Base(b.tree), len(p.files)), p)
	}
}

// monitoredSize is the size of a tree from which steps use the monitor.
const monitoredSize = 10_000

// callHooks are the contenders for the hooks before and after a command, and before and after an edit.
func (p *project) callHooks(session string) []func() sample {
	file := p.files[len(p.files)/2]
	around := func(before, after, tool string) []func() sample {
		return []func() sample{
			func() sample { return p.hook(before, session, `"hook_event_name":"PreToolUse",`+tool) },
			func() sample {
				p.addLine(file)
				return p.hook(after, session, `"hook_event_name":"PostToolUse",`+tool)
			},
		}
	}
	const command = `"tool_name":"Bash","tool_input":{"command":"make"}`
	edit := fmt.Sprintf(`"tool_name":"Write","tool_input":{"file_path":%q,"content":"x"}`, filepath.Join(p.dir, file))
	return slices.Concat(around("pre-bash", "post-tool", command), around("pre-edit", "post-edit", edit))
}
