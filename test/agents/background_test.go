package agents

import "testing"

// TestBackgroundCommand has a command write after the turn has ended. That may as well be the user's doing,
// so a rollback leaves the choice to them.
func TestBackgroundCommand(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.write(p.root+"/slow.sh", "until test -e ../go; do sleep 0.1; done\necho late >late.txt\nexit 3\n")
		p.install()
		a, model := p.agent, p.model.main
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()
		model.call(a.create(p.root+"/early.txt", "new\n"))
		p.userRuns("echo mine >before-the-command.txt")
		model.call(a.background("sh slow.sh"))
		screen.endTurn()

		p.write(p.base+"/go", "")
		p.await("the command to end", func() bool { return p.exists("late.txt") && !p.runs("sh slow.sh") })
		if a.announcesEnd {
			model.listen()
			screen.endTurn()
			p.userRuns("echo mine >after-the-command.txt")
		}

		p.wantTurns("First prompt.")
		p.viberevert(2, "rollback", "--apply").has("late.txt")
		p.wantNoFile("early.txt")
		p.wantFiles("late.txt")
		p.viberevert(0, "rollback", "--apply", "--unsure", "take")
		p.wantOnlyUsersWork()
	})
}

// TestLateSubagent has a subagent go on working after its parent's turn has ended.
func TestLateSubagent(t *testing.T) {
	forEachAgent(t, func(p *project) {
		a, model, subagent := p.agent, p.model.main, p.model.subagent
		p.install()
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()
		model.call(a.delegateAndGoOn)
		subagent.listen()
		screen.endTurn()

		p.userRuns("echo mine >after-the-stop.txt")
		subagent.call(a.shell("echo new >late.txt"))
		p.userRuns("echo mine >between-calls.txt")
		subagent.call(a.create(p.root+"/later.txt", "new\n"))
		if a.announcesEnd {
			subagent.answer()
			model.listen()
			screen.endTurn()
		} else {
			p.awaitHook("subagent-stop", func() { subagent.answer() })
		}
		p.userRuns("echo mine >after-the-subagent.txt")

		p.wantFiles("late.txt", "later.txt")
		p.wantTurns("First prompt.")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	}, claude(), codex(), copilot())
}
