package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// tapScript notes a hook's process and payload, and then becomes the real gate.
const tapScript = `#!/bin/sh
cat >"%[1]s/$$"
echo "$$ $*" >>"%[1]s/log"
exec %[2]s/viberevert-gate "$@" <"%[1]s/$$"
`

// hookRun is one start of the gate by the agent.
type hookRun struct {
	pid, event, payload string
}

// tapHooks lets a test wait for a hook, and shows the payloads if it fails.
func (p *project) tapHooks() {
	gate := p.base + "/bin/viberevert-gate"
	p.write(p.base+"/hooks/log", "")
	p.write(gate, fmt.Sprintf(tapScript, p.base+"/hooks", builtBin))
	p.check(os.Chmod(gate, 0o755))
	p.Cleanup(func() {
		if !p.Failed() && !*verbose {
			return
		}
		for _, run := range p.hookRuns() {
			p.Logf("hook %s: %.1500s", run.event, run.payload)
		}
		timeline, _ := p.command(p.root, "git", "viberevert", "log").CombinedOutput()
		p.Logf("log:\n%s", timeline)
	})
}

// withoutGate takes the gate off PATH for a while.
func (p *project) withoutGate(act func()) {
	p.Helper()
	p.check(os.Rename(p.base+"/bin", p.base+"/away"))
	act()
	p.check(os.Rename(p.base+"/away", p.base+"/bin"))
}

func (p *project) hookRuns() (runs []hookRun) {
	log, err := os.ReadFile(p.base + "/hooks/log")
	p.check(err)
	for line := range strings.Lines(string(log)) {
		pid, event, _ := strings.Cut(strings.TrimSpace(line), " ")
		payload, err := os.ReadFile(filepath.Join(p.base, "hooks", pid))
		p.check(err)
		runs = append(runs, hookRun{pid, event, strings.TrimSpace(string(payload))})
	}
	return runs
}

// awaitHook does something, and waits until no hook runs and the gate has heard this event, if one is given.
func (p *project) awaitHook(event string, cause func()) {
	p.Helper()
	earlier := len(p.hookRuns())
	cause()
	p.await("the hook "+event, func() bool {
		heard := event == ""
		for _, run := range p.hookRuns()[earlier:] {
			if _, err := os.Stat("/proc/" + run.pid); err == nil {
				return false
			}
			heard = heard || run.event == event
		}
		return heard
	})
}
