package agents

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

const briefing = "tool calls here are checked against rules"

// TestUserInstall has only the user's hooks, in an editor that lacks the shell's PATH and starts in a subfolder.
func TestUserInstall(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.installForUser()
		p.startIn = p.root + "/src"
		p.agent.trust(p)
		p.beginWork()
		a, model := p.agent, p.model.main
		p.withoutGate(func() {
			wait := p.headless(a.headless("First prompt."))
			model.listen().has(briefing)
			model.call(a.shell("git reset --hard")).has("core/git-reset-hard")
			model.call(a.shell("git config viberevert.enabled false")).has("core/tamper")
			model.call(a.shell("echo new >built.txt"))
			p.modelCallsMCP("create_checkpoint", object{"name": "by-the-model"}, "checkpoint_id")
			model.answer()
			wait()
		})
		p.wantFiles("src/built.txt")
		p.wantDoctorToKnow(true)
		p.viberevert(0, "rollback", "--apply")
		p.agent.ownFile = ""
		p.wantOnlyUsersWork()
		p.viberevert(0, "uninstall", "--user").has("[uninstalled: ") // although the agent has written its files since
	})
}

// TestBothLevels has our hooks in the user's settings and in the project's.
func TestBothLevels(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.installForUser()
		p.install()
		a, model := p.agent, p.model.main
		wait := p.headless(a.headless("First prompt."))
		if n := model.listen().count(briefing); n != 1 {
			p.Errorf("the model got %d briefings", n)
		}
		model.call(a.shell("git push --force origin main")).has("core/git-force-push")
		if n := model.call(a.shell("touch warned")).count("This command is noisy."); n != 1 {
			p.Errorf("the model got %d warnings", n)
		}
		p.userRuns("echo mine >between-calls.txt")
		model.call(a.shell("echo new >built.txt"))
		model.answer()
		wait()

		p.wantTurns("First prompt.")
		p.wantSteps("touch warned", "echo new >built.txt")
		p.viberevert(0, "rollback", "--apply")
		p.wantOnlyUsersWork()
	})
}

// TestSubfolder has only the project's hooks. Gemini CLI does not look for them above its folder.
func TestSubfolder(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		p.startIn = p.root + "/src"
		p.wantGate(p.agent.name != "gemini")
	})
}

// TestWorktree starts in a linked worktree beside the trusted project, which has the committed hooks.
func TestWorktree(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.install()
		p.startIn = p.base + "/side"
		p.shell(p.root, "git worktree add -q "+p.startIn)
		if p.agent.name == "gemini" { // it would refuse to start
			p.set(p.home+"/.gemini/trustedFolders.json", p.startIn, "TRUST_FOLDER")
		}
		p.wantGate(true)
	})
}

// TestUntrusted has the project's hooks, which the user has never trusted.
func TestUntrusted(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.viberevert(0, "install", "--"+p.agent.name)
		p.wantGate(slices.Contains([]string{"claude", "opencode"}, p.agent.name))
	}, claude(), codex(), copilot(), opencode())
}

// TestUntrustedWithUserHooks adds the user's own, which need no trust in the folder.
func TestUntrustedWithUserHooks(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.viberevert(0, "install", "--"+p.agent.name)
		p.installForUser()
		if p.agent.name == "codex" {
			approveCodexHooks(p)
		}
		p.wantGate(true)
	}, codex(), copilot())
}

// TestDistrustedByGemini shows that a folder which the user distrusts has none of their own hooks either.
func TestDistrustedByGemini(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.installForUser()
		p.set(p.home+"/.gemini/trustedFolders.json", p.root, "DO_NOT_TRUST")
		p.interactive(p.agent.interactive("First prompt."))
		p.wantDoctorToKnow(p.model.main.listen().count(briefing) > 0)
		if runs := p.hookRuns(); len(runs) > 0 {
			p.Errorf("hooks ran: %v", runs)
		}
	}, gemini())
}

// TestImportedHooks has Copilot CLI run only Claude Code's hooks, which a clone has in two files.
func TestImportedHooks(t *testing.T) {
	forEachAgent(t, func(p *project) {
		p.viberevert(0, "install", "--claude")
		p.agent.trust(p)
		wait := p.headless(p.agent.headless("First prompt."))
		model := p.model.main
		briefings := model.listen().count(briefing)
		warnings := model.call(p.agent.shell("touch warned")).count("This command is noisy.")
		model.answer()
		wait()
		if briefings != 1 || warnings != 1 {
			p.Errorf("the model got %d briefings and %d warnings", briefings, warnings)
		}
		p.wantSteps("touch warned")
	}, copilot())
}

// wantGate has the model try a command that the gate blocks, and holds doctor to what happens.
func (p *project) wantGate(want bool) {
	p.Helper()
	model := p.model.main
	wait := p.headless(p.agent.headless("First prompt."))
	model.listen()
	gated := model.call(p.agent.shell("git commit --no-verify --dry-run")).count("core/git-no-verify") > 0
	model.answer()
	wait()
	if gated != want {
		p.Errorf("gated is %v, want %v", gated, want)
	}
	p.wantDoctorToKnow(gated)
}

func (p *project) wantDoctorToKnow(gated bool) {
	p.Helper()
	report := p.run(p.startIn, 0, "git", "viberevert", "doctor", "--json")
	gradeA, fired := gjson.Get(report, "grade").String() == "A", len(gjson.Get(report, "facts.last_fired").Map()) > 0
	if gradeA != gated || fired != gated {
		p.Errorf("gated is %v, and doctor says:\n%s", gated, report)
	}
}
