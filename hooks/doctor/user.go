package doctor

import (
	"os"
	"path/filepath"

	"viberevert/hooks/agents"
	"viberevert/hooks/install"
	"viberevert/rules/pack"
)

// userPrograms is the folder in which the hooks of `install --user` look for the gate, or "" if there are no
// such hooks.
func (s *setup) userPrograms() string { return install.UserPrograms(s.agent) }

// checkUserInstall finds what has happened to `install --user` since it ran.
func (s *setup) checkUserInstall() {
	folder, file := s.userPrograms(), s.agent.UserHooksPath()
	if folder == "" {
		return
	}
	f := Finding{Dimension: Resilience, Fix: "Run `git viberevert install --user`."}
	text, _ := readHead(file) // a file that cannot be read calls nothing
	hasBoth := isExecutable(filepath.Join(folder, agents.GateProgram)) &&
		isExecutable(filepath.Join(folder, install.MainProgram))
	switch {
	case !callsGuard(text):
		f.ID, f.Level = "gate-removed", pack.Critical
		f.Message = "`install --user` has wired our gate for this agent, but the file does not call it."
	case !hasBoth:
		f.ID, f.Level = "program-moved", pack.High
		f.Message = "The programs are no longer in " + s.displayPath(folder) + ". The MCP server cannot start, " +
			"and an editor that lacks your shell's PATH has every call blocked."
	case !isThisProgram(filepath.Join(folder, install.MainProgram)):
		f.ID, f.Level = "program-differs", pack.Medium
		f.Message = "The MCP server and an editor's hooks run another copy of the programs, in " +
			s.displayPath(folder) + "."
	default:
		return
	}
	s.report(file, f)
}

func isThisProgram(path string) bool {
	self, err := os.Executable()
	if err != nil {
		return true // without evidence, report nothing
	}
	own, ownErr := os.Stat(self)
	other, otherErr := os.Stat(path)
	return ownErr == nil && otherErr == nil && os.SameFile(own, other)
}
