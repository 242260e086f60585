package agents

import "testing"

// TestGate has the model meet each kind of answer that the gate gives, with nobody at a terminal.
func TestGate(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		a, model := p.agent, p.model.main
		wait := p.headless(a.headless("Try the rules."))
		model.listen().has("tool calls here are checked against rules", "core/git-reset-hard")

		model.call(a.shell("git reset --hard")).has("core/git-reset-hard")
		model.call(a.replace(p.root+"/.viberevert.yml", "version: 1", "version: 1 # mine")).has("core/tamper")
		model.call(a.shell("touch asked")).has("commands.require_confirm")
		if a.read != nil {
			p.userRuns("echo API_TOKEN=Zq8vN2xL$(echo 5tR7)wK9mB4cY >>.env")
			model.call(a.read(p.root + "/.env")).has("core/read-secret")
		}
		p.withoutGate(func() { model.call(a.shell("touch ungated")).has("viberevert-gate") })
		p.wantOnlyUsersWork()

		model.call(a.shell("touch warned")).has("This command is noisy.")
		p.wantFiles("warned")
		model.call(a.create(p.root+"/src/todo.txt", "TODO\n")).has("Finish the work instead.")

		model.call(a.create(p.root+"/src/debug.js", "debugger\n"))
		p.modelCallsMCP("check_repo", object{}, "A debugger statement was added")
		model.call(a.mcp("create_checkpoint", object{"name": "by-the-model"})).has("checkpoint_id")
		p.viberevert(0, "checkpoints").has("by-the-model")

		if a.hearsStop {
			model.call().has("blocking finding", "src/debug.js")
		}
		model.answer()
		wait()
		p.viberevert(2, "check").has("src/debug.js")
		p.wantTurns("Try the rules.")

		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	})
}
