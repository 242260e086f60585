package agents

import "testing"

const editsAfterInterrupt = `
echo mine >after-the-interrupt.txt
echo mine >>draft.txt
sed -i s/bottom/mine/ src/shared.txt`

// TestInterruptedThought stops the agent while it waits for its model. The user edits, and rolls back.
func TestInterruptedThought(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()
		p.modelEdits("src/shared.txt", "top", "by the agent")
		p.userRuns("echo mine >between-calls.txt")
		model.call(a.shell("echo new >built.txt; rm src/old.txt"))

		screen.interrupt()
		p.userRuns(editsAfterInterrupt)

		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	})
}

// TestInterruptedCommand stops the agent in the middle of a command. The user edits, and rolls back.
func TestInterruptedCommand(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()
		p.modelEdits("src/shared.txt", "top", "by the agent")
		p.userRuns("echo mine >between-calls.txt")
		model.answer(a.shell("echo half >half-done.txt; sleep 600"))
		sleeps := func() bool { return p.runs("sleep 600") }
		p.await("the command to run", sleeps)

		p.awaitHook(a.interruptHook, screen.interrupt)
		p.await("the command's fate", func() bool { return sleeps() == a.keepsCommand })
		p.userRuns(editsAfterInterrupt)

		switch {
		case a.interruptHook == "":
			// Nothing tells the command's changes from the user's, so both stay, and are named.
			p.viberevert(2, "rollback", "--apply").has("half-done.txt", "after-the-interrupt.txt")
			p.shell(p.root, "rm half-done.txt")
		case a.keepsCommand:
			// The command may have made the user's edits. They stay, and are named.
			p.viberevert(2, "rollback", "--apply").has("after-the-interrupt.txt")
		default:
			p.viberevert(0, "rollback", "--apply")
		}
		p.wantOnlyUsersWork()
	})
}

func (t terminal) interrupt() {
	t.Helper()
	t.agent.interrupt(t)
	t.awaitText(t.agent.interrupted)
}
