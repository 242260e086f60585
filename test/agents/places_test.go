package agents

import "testing"

// TestSandbox has Claude Code's sandbox put its placeholders into the project while a step begins and ends.
func TestSandbox(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		sandbox := toJSON(object{"sandbox": object{"enabled": true, "failIfUnavailable": true}})
		screen := p.interactive(append(a.interactive("First prompt."), "--settings", sandbox))
		model.listen()
		model.call(a.background("until test -e go; do sleep 0.1; done"))
		p.await("the placeholders", func() bool { return p.exists(".bashrc") })
		model.call(a.shell("echo new >built.txt"))
		p.wantFiles("built.txt")
		model.call(a.shell("touch go"))
		p.await("the placeholders to go", func() bool { return !p.exists(".bashrc") })
		screen.endTurn()
		p.shell(p.twin, "mkdir -m 700 .claude/.cc-writes") // the sandbox leaves this one behind

		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	}, claude())
}

// TestMoveToWorktree has Claude Code go on in a worktree of its own, while the user works in the first.
func TestMoveToWorktree(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		wait := p.headless(a.headless("First prompt."))
		model.listen()
		model.call(a.shell("echo new >before-the-move.txt"))
		model.call(call{tool: "EnterWorktree", args: object{"name": "side"}})
		p.userRuns("echo mine >after-the-move.txt")
		model.call(a.shell("echo new >moved.txt"))
		model.answer()
		wait()

		const side = ".claude/worktrees/side"
		p.wantFiles(side + "/moved.txt")
		p.wantTurns("First prompt.")
		p.viberevert(0, "rollback", "--apply").has(side)
		p.run(p.root+"/"+side, 0, "git", "viberevert", "rollback", "--apply")
		p.wantNoFile(side + "/moved.txt")
		p.shell(p.root, "git worktree remove -f -f "+side+"; rm -d .claude/worktrees")
		p.wantOnlyUsersWork()
	}, claude())
}
