package agents

import "testing"

// TestResidentRecorder needs an agent to give all hooks one environment, and not to wait for their children.
func TestResidentRecorder(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		p.shell(p.root, "git config viberevert.monitor true")
		a, model := p.agent, p.model.main
		writtenByResident := func() string {
			return p.shell(p.root, `grep wchar /proc/$(pgrep -f "[r]ecord --resident $PWD ")/io`)
		}

		wait := p.headless(a.headless("Build it."))
		model.listen()
		model.call(a.shell("echo 1 >first.txt"))
		before := writtenByResident()
		p.userRuns("echo mine >between-calls.txt")
		model.call(a.shell("echo 2 >second.txt"))
		if writtenByResident() == before {
			p.Error("the resident recorder has not recorded the second call")
		}
		p.modelEdits("src/shared.txt", "top", "by the agent")
		model.answer()
		wait()

		p.wantSteps("echo 1 >first.txt", "echo 2 >second.txt")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	})
}
