package agents

import "testing"

// TestBothHookFiles has Copilot CLI run Claude Code's hooks after its own, so that each event comes twice.
func TestBothHookFiles(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.viberevert(0, "install", "--claude")
		p.install()
		a, model := p.agent, p.model.main
		wait := p.headless(a.headless("First prompt."))
		model.listen()
		model.call(a.shell("git push --force origin main")).has("core/git-force-push")
		model.call(a.shell("echo new >built.txt"))
		p.userRuns("echo mine >between-calls.txt")
		p.modelEdits("src/shared.txt", "top", "by the agent")
		model.answer()
		wait()

		p.wantTurns("First prompt.")
		p.wantSteps("echo new >built.txt")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	}, copilot())
}

// TestTwoAgents has Claude Code and Codex work in one tree, call by call. Each is taken back on its own.
func TestTwoAgents(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.viberevert(0, "install", "--codex")
		p.install()
		other := p.joinedBy(codex())
		waitForFirst := p.headless(p.agent.headless("First agent."))
		p.model.main.listen()
		waitForOther := other.headless(other.agent.headless("Other agent."))
		other.model.main.listen()

		p.modelEdits("src/shared.txt", "top", "by the first")
		other.modelEdits("src/shared.txt", "bottom", "by the other")
		p.userRuns("echo mine >between-calls.txt")
		p.model.main.call(p.agent.shell("echo new >first.txt"))
		other.model.main.call(other.agent.shell("echo new >other.txt"))
		p.model.main.answer()
		waitForFirst()
		other.model.main.answer()
		waitForOther()

		p.viberevert(0, "rollback", "--apply", p.sessionFor("First agent."))
		p.wantNoFile("first.txt")
		p.wantFiles("other.txt")
		p.shell(p.root, "grep -x top src/shared.txt; grep -x 'by the other' src/shared.txt")
		p.viberevert(0, "rollback", "--apply", p.sessionFor("Other agent."))
		p.wantOnlyUsersWork()
	}, claude())
}

// joinedBy is the same project as a second agent sees it. That agent's hooks must be installed.
func (p *project) joinedBy(a agent) *project {
	other := *p
	other.agent, other.model = a, newModel(p.T)
	a.configure(&other)
	a.trust(&other)
	return &other
}
