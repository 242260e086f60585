package gate

import (
	"os"
	"path/filepath"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

// project is the place where an agent works, and the configs that bind it there.
type project struct {
	place policy.Place // the tree in which the call runs, by which it is judged
	start policy.Place // where the agent started
	// home is where the call is recorded. It is place if that is in the same repository as start, and else start.
	home      policy.Place
	dir       string   // the agent's current folder
	recordDir string   // dir, unless that is outside home
	sessions  []string // the names under which its config may be frozen

	// stakes is set before a call. Afterwards it is too late to ask.
	stakes stake.Assessor

	broken  error // what is wrong with the live config, once configs has run
	relaxed bool  // the live config would have given a milder verdict
}

func findProject(payload agents.Payload) *project {
	dir, _ := filepath.Abs(payload.Dir) // only fails if our own folder is gone, and then nothing is found
	dir = policy.Resolve(dir)
	p := &project{place: policy.Locate(dir), dir: dir, recordDir: dir, sessions: []string{notice.ManualSession}}
	if payload.Session != "" { // calls without an id would share one config for ever
		p.sessions = append(p.sessions, notice.SessionKey(payload.Agent.Key, payload.Session))
	}
	p.start, p.home = p.place, p.place
	if start := payload.StartDir(); filepath.IsAbs(start) && start != p.place.Root {
		p.start = policy.Locate(start)
	}
	// A repository that is left out adds no rules, and moving into it does not escape those of the start.
	if p.start.Root != p.place.Root {
		if p.place.LeftOut() {
			p.place, p.home, p.recordDir = p.start, p.start, p.start.Root
		} else if p.place.GitDir != "" && p.start.LeftOut() {
			p.start = p.place
		}
	}
	if sameRepository := p.place.GitDir != "" && p.place.CommonDir == p.start.CommonDir; !sameRepository {
		p.home, p.recordDir = p.start, p.start.Root
		// In a submodule, or in no repository, paths are judged as the project sees them.
		_, isBelow := policy.Inside(p.start.Root, dir)
		isNested := isBelow && p.start.GitDir != ""
		if isNested || p.place.GitDir == "" {
			p.place = p.start
		}
	}
	if _, err := os.Stat(p.recordDir); err != nil {
		p.recordDir = p.home.Root
	}
	return p
}

// makeAbsolute makes the paths of a call absolute.
func (p *project) makeAbsolute(call *agents.Call) {
	absolute := func(dir, path string) string {
		if inHome, ok := strings.CutPrefix(path, "~/"); ok {
			return policy.Absolute(p.place.Home, inHome)
		}
		return policy.Absolute(dir, path)
	}
	call.Dir = absolute(p.dir, call.Dir)
	for i, edit := range call.Edits {
		call.Edits[i].Path = absolute(call.Dir, edit.Path)
	}
	for i, file := range call.Shown {
		call.Shown[i].Path = absolute(call.Dir, file.Path)
	}
}

func (p *project) effects(call agents.Call) policy.Effects {
	if call.Kind == agents.Shell {
		return p.place.Effects(call.Command, call.Argv, call.Dir)
	}
	return policy.Effects{ReadOnly: call.Kind == agents.Quiet}
}
