package agents

import "testing"

// TestTurns is one conversation over two starts of the agent, while the user keeps working.
func TestTurns(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main

		wait := p.headless(a.headless("First prompt."))
		model.listen()
		p.modelCallsMCP("start_session", object{}, "session_id")
		p.userRuns("echo mine >before-the-first-call.txt")
		p.modelEdits("src/shared.txt", "top", "by the agent")
		p.userRuns("echo mine >between-calls.txt; echo mine >>draft.txt")
		model.call(a.shell("echo new >built.txt; echo PORT=2 >.env; git rm -q src/old.txt"))
		p.userRuns("sed -i s/bottom/mine/ src/shared.txt")
		model.call(a.shell("echo new >failed.txt; exit 3"))
		p.userRuns("echo mine >after-a-failure.txt")
		model.call(a.create(p.root+"/one.txt", "1\n"), a.shell("echo 2 >two.txt"), a.shell("echo 3 >three.txt"))
		p.userRuns("echo mine >after-the-last-call.txt")
		model.answer()
		wait()

		p.userRuns("echo mine >between-turns.txt; git add between-turns.txt")

		wait = p.headless(a.resume("Second prompt."))
		model.listen()
		model.answer(a.delegate)
		subagent := p.model.subagent
		subagent.listen()
		if a.awaitChild != nil {
			model.listen()
			model.answer(a.awaitChild...)
		}
		subagent.call(a.shell("git push --force origin main")).has("core/git-force-push")
		subagent.call(a.create(p.root+"/delegated.txt", "new\n"))
		p.userRuns("echo mine >beside-the-subagent.txt")
		subagent.call(a.shell("echo new >delegated-too.txt"))
		subagent.answer(a.handBack...)
		model.listen()
		p.userRuns("echo mine >after-the-subagent.txt")
		model.answer()
		wait()

		p.wantFiles("built.txt", "failed.txt", "one.txt", "two.txt", "three.txt", "delegated.txt", "delegated-too.txt")
		p.wantTurns("First prompt.", "Second prompt.")
		p.wantSteps("echo 2 >two.txt", "echo 3 >three.txt")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()

		wait = p.headless(a.resume("Third prompt."))
		model.listen().has("the user has taken back changes", "delegated-too.txt")
		model.answer()
		wait()
	})
}
