package agents

import "testing"

// TestInterrupt cuts three turns short: by the user while the model thinks, by an error of the model, and by
// the user in the middle of a command. Each time the user then edits, and rolls back.
func TestInterrupt(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()
		p.modelEdits("src/shared.txt", "top", "by the agent")
		p.userRuns("echo mine >between-calls.txt")
		model.call(a.shell("echo new >built.txt; rm src/old.txt"))
		screen.interrupt()
		p.userRuns("echo mine >after-a-thought.txt; echo mine >>draft.txt; sed -i s/bottom/mine/ src/shared.txt")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()

		screen.submit("Second prompt.")
		model.listen()
		model.call(a.shell("echo new >before-the-error.txt"))
		model.failUntil(func() { screen.awaitText(modelError) })
		p.userRuns("echo mine >after-the-error.txt")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()

		screen.submit("Third prompt.")
		model.listen()
		model.call(a.create(p.root+"/finished.txt", "new\n"))
		model.answer(a.shell("echo half >half-done.txt; sleep 600"))
		p.await("the command to run", func() bool { return p.runs("sleep 600") })
		screen.awaitText("sleep 600")
		p.awaitHook(a.interruptEvent, screen.interrupt)
		p.await("the command's fate", func() bool { return p.runs("sleep 600") == a.keepsCommand })
		p.userRuns("echo mine >after-a-command.txt; echo mine >>draft.txt")
		switch {
		case a.interruptEvent == "":
			// Nothing tells the command's changes from the user's, so both stay, and are named.
			p.viberevert(2, "rollback", "--apply").has("half-done.txt", "after-a-command.txt")
			p.shell(p.root, "rm half-done.txt")
		case a.keepsCommand:
			// The command may have made the user's edits. They stay, and are named.
			p.viberevert(2, "rollback", "--apply").has("after-a-command.txt")
			p.shell(p.twin, "mkdir .agents .aws") // Codex's sandbox keeps these while a command runs
		default:
			p.viberevert(0, "rollback", "--apply")
		}
		p.wantOnlyUsersWork()
		p.wantTurns("First prompt.", "Second prompt.", "Third prompt.")
	})
}
