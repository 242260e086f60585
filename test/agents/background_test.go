package agents

import "testing"

// TestBackgroundCommand has a command write after the turn has ended. That may as well be the user's doing,
// so a rollback leaves the choice to them.
func TestBackgroundCommand(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.write(p.root+"/serve.sh", "until test -e ../go; do sleep 0.1; done\necho late >late.txt\nsleep 600\n")
		p.install()
		a, model := p.agent, p.model.main
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()
		model.call(a.create(p.root+"/early.txt", "new\n"))
		p.userRuns("echo mine >before-the-command.txt")
		model.call(a.background("sh serve.sh"))
		screen.endTurn()

		p.write(p.base+"/go", "")
		p.await("the command to write", func() bool { return p.runs("sleep 600") })

		p.viberevert(2, "rollback", "--apply").has("late.txt")
		p.wantNoFile("early.txt")
		p.wantFiles("late.txt")
		p.viberevert(0, "rollback", "--apply", "--unsure", "take")
		p.wantOnlyUsersWork()
	})
}
