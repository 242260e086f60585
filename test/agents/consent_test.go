package agents

import "testing"

// TestConsent has the user allow one command and decline the next, edit, and go on with the conversation.
func TestConsent(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		screen := p.interactive(a.interactive("First prompt."))
		model.listen()

		model.call(a.shell("rm -r src"))
		screen.awaitText("Recursive delete of")

		ask := func(file string) call { return a.shell("touch asked " + file) }
		if !a.asksForGate {
			model.call(ask("approved.txt")).has("commands.require_confirm", "consent")
			p.wantNoFile("approved.txt")
			ask = func(file string) call { return a.needsConsent("touch " + file) }
		}

		model.answer(ask("approved.txt"))
		question := screen.awaitText(a.question)
		if a.asksForGate {
			question.has("wants this command confirmed")
		}
		screen.pressUntil("Enter", func() bool { return p.exists("approved.txt") })
		model.listen()

		model.answer(ask("declined.txt"))
		screen.awaitText("declined.txt")
		screen.awaitText(a.question)
		p.userRuns("echo mine >while-it-asks.txt")
		p.awaitHook(a.declineEvent, func() {
			screen.pressUntil("Escape", func() bool { return !screen.shows(a.question) })
		})
		if a.goesOnAfterNo {
			model.listen()
			screen.endTurn()
		}
		p.userRuns("echo mine >after-the-no.txt; echo mine >>draft.txt")

		screen.submit("Second prompt.")
		model.listen()
		model.call(a.create(p.root+"/later.txt", "new\n"))
		screen.endTurn()

		p.wantNoFile("declined.txt")
		p.wantTurns("First prompt.", "Second prompt.")
		if a.reportsNo {
			p.viberevert(0, "rollback", "--apply")
		} else {
			// For all that the gate has heard, the command may have run.
			p.viberevert(2, "rollback", "--apply").has("while-it-asks.txt")
			p.viberevert(0, "rollback", "--apply", "--unsure", "keep")
		}
		p.wantOnlyUsersWork()
	})
}
