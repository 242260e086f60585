package agents

import (
	"flag"
	"os"
	"regexp"
	"testing"
)

var release = flag.String("release", "", "a folder with the README and the npm files, and later ones in `next`")

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// TestReadme is a new user's first day, with npm's packages and only the commands of the README.
func TestReadme(t *testing.T) {
	if *release == "" {
		t.Skip("the packages are tested in `make dist-test`")
	}
	forEachAgent(t, func(p *project) {
		readme, err := os.ReadFile(*release + "/README.md")
		p.check(err)
		blocks := shellBlock.FindAllStringSubmatch(string(readme), -1)
		setUp, takeBack := blocks[0][1], blocks[1][1]

		// npm's folder takes the place of the one with the tapped gate.
		p.check(os.RemoveAll(p.base + "/bin"))
		p.env = append(p.env, "npm_config_prefix="+p.base)
		p.shell(p.root, "git rm -q .viberevert.yml; git commit -qm 'No settings'")
		p.check(os.MkdirAll(p.home+"/.claude", 0o700)) // the agent has been used before
		p.typed(*release, setUp).has("[applied: ")
		p.agent.trust(p)
		p.beginWork()

		p.tidyUp()
		p.typed(p.root, takeBack).has("Tidy up.", "recreate src/old.txt", "restored and verified")
		p.wantOnlyUsersWork()

		// The hooks outlast an upgrade.
		p.typed(*release+"/next", "npm install -g --offline --ignore-scripts ./*.tgz")
		p.tidyUp()
		p.typed(p.root, takeBack).has("restored and verified")
		p.wantOnlyUsersWork()

		p.typed(p.root, "git viberevert uninstall --user; npm uninstall -g viberevert viberevert"+nativeSuffix)
		wait := p.headless(p.agent.headless("Work alone."))
		p.model.main.listen()
		p.model.main.call(p.agent.shell("touch unrecorded"))
		p.model.main.answer()
		wait()
		p.wantFiles("unrecorded")
		// The push guard stays behind, and must not need the programs.
		p.typed(p.root, "git init -q --bare ../remote; git push -q ../remote main")
	}, claude())
}

// typed runs what the user types.
func (p *project) typed(dir, commands string) text {
	p.Helper()
	output := p.shell(dir, commands)
	if *verbose {
		p.Logf("$ %s\n%s", commands, output)
	}
	return text{p.T, "the output of " + commands, output}
}

// tidyUp is a turn in which one command is stopped, and another does damage.
func (p *project) tidyUp() {
	p.Helper()
	a, model := p.agent, p.model.main
	wait := p.headless(a.headless("Tidy up."))
	model.listen()
	model.call(a.shell("git reset --hard")).has("core/git-reset-hard")
	model.call(a.shell("rm src/old.txt; echo tidy >draft.txt"))
	model.answer()
	wait()
	p.wantNoFile("src/old.txt")
}
