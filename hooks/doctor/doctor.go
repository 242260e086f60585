// Package doctor finds out whether the gates that a repository seems to have would run. It reads settings and
// scripts, ours or not, and executes none of them.
//
// Start at Examine. It loads each agent's settings into a setup, follows each hook's command with a tracer,
// and runs the check methods, which add findings. score.go turns those into a grade.
package doctor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/hooks/agents"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
	"viberevert/rules/secrets"
)

// Dimension is one of the five things that get a score.
type Dimension string

// The dimensions.
const (
	Coverage    Dimension = "coverage"    // are the events and tools wired?
	Enforcement Dimension = "enforcement" // can a gate stop anything?
	Resilience  Dimension = "resilience"  // would it run, and fail closed?
	Permissions Dimension = "permissions" // what needs no approval?
	Context     Dimension = "context"     // is the agent told the rules?
)

// Finding is one problem and its fix.
type Finding struct {
	ID        string     `json:"id"`
	Level     pack.Level `json:"severity"`
	Dimension Dimension  `json:"dimension"`
	Agent     string     `json:"agent,omitempty"`
	File      string     `json:"file,omitempty"`
	Events    []string   `json:"events,omitempty"` // the events of the hooks concerned
	Message   string     `json:"message"`
	Fix       string     `json:"fix"`
}

// Report is the result of an examination.
type Report struct {
	SchemaVersion string             `json:"schema_version"`
	Facts         Facts              `json:"facts"`
	Scores        map[Dimension]int  `json:"scores"`
	Score         int                `json:"score"`
	Grade         string             `json:"grade"`
	Counts        map[pack.Level]int `json:"counts"`
	Findings      []Finding          `json:"findings"`   // worst first
	Unverified    []string           `json:"unverified"` // what cannot be told from the files
	Baseline      *Comparison        `json:"baseline,omitempty"`
}

// Facts describes the installation and the repository.
type Facts struct {
	Version    string   `json:"version"`
	Git        string   `json:"git"`
	Root       string   `json:"root"`
	StateDir   string   `json:"state_dir"`
	Config     string   `json:"config"` // valid, invalid or defaults
	Frameworks []string `json:"frameworks"`
	Agents     []string `json:"agents"`
	Hooks      int      `json:"hooks"` // how many were audited
	// LastFired says, by the agent's name, when its hooks last reached the gate in this project.
	LastFired map[string]time.Time `json:"last_fired"`
}

// exam collects the findings of one run.
type exam struct {
	repo       *git.Repo // nil outside a repository
	dir        string    // where an agent would start
	root       string    // the top of the working tree, or else dir
	mainRoot   string    // the top of the main worktree
	home       string
	facts      Facts
	findings   []Finding
	unverified []string
	zeroed     []Dimension // the dimensions that score zero, because nothing provides them
}

// Examine audits what an agent would meet in dir. Without a repository, it audits the user's own set-up.
// further holds findings of the caller, which are scored with the others.
func Examine(repo *git.Repo, dir, version string, further []Finding) (*Report, error) {
	gitVersion, err := git.Version()
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	e := &exam{repo: repo, home: os.Getenv("HOME"), findings: append([]Finding{}, further...), unverified: []string{}}
	e.dir = policy.Resolve(dir)
	e.root, e.mainRoot = e.dir, e.dir
	e.facts = Facts{
		Version: version, Git: gitVersion, Agents: []string{},
		LastFired: map[string]time.Time{},
	}
	if repo != nil {
		e.root, e.mainRoot = repo.Root, repo.Root
		if filepath.Base(repo.CommonDir) == ".git" {
			e.mainRoot = filepath.Dir(repo.CommonDir)
		}
		e.facts.Root, e.facts.StateDir = repo.Root, filepath.Join(repo.GitDir, "viberevert")
	}
	e.checkConfig()
	e.checkAgents()
	if repo != nil {
		e.checkLeftOut()
		e.checkCommitHooks()
	}
	slices.SortStableFunc(e.findings, func(a, b Finding) int { return cmp.Compare(b.Level.Rank(), a.Level.Rank()) })
	report := &Report{SchemaVersion: "1.0", Facts: e.facts, Findings: e.findings, Unverified: e.unverified}
	report.score(e.zeroed)
	return report, nil
}

func (e *exam) checkAgents() {
	var setups []*setup
	for _, agent := range agents.All() {
		setups = append(setups, e.readSetup(agent))
	}
	gated := slices.ContainsFunc(setups, (*setup).hasGate)
	claudeIsGated := slices.ContainsFunc(setups, func(s *setup) bool { return s.agent.Key == "claude" && s.hasGate() })
	for _, s := range setups {
		s.checkHooks()
		for _, p := range s.plugins {
			s.checkPlugin(p)
		}
		s.checkOffSwitches()
		s.checkUserInstall()
		e.facts.Hooks += len(s.hooks)
		if s.inUse() {
			e.facts.Agents = append(e.facts.Agents, s.agent.Name)
			s.checkCoverage(claudeIsGated)
			s.checkReach()
			s.noteLastFired()
			s.checkEnforcement()
			s.checkPermissions()
			s.checkInstructions()
		}
	}
	if !gated {
		e.zeroed = append(e.zeroed, Coverage, Enforcement, Resilience)
	}
	if len(e.facts.Agents) == 0 {
		var flags []string
		for _, s := range setups {
			flags = append(flags, "--"+s.agent.Key)
		}
		e.add(Finding{
			ID: "no-gate", Level: pack.High, Dimension: Coverage,
			Message: "No agent has a hook before its tool calls, so nothing is stopped or recorded.",
			Fix: "Run `git viberevert install --user`, or for one project `install` with one of " +
				strings.Join(flags, ", ") + ".",
		})
	}
}

// add adds a finding. Findings that differ only in their event are merged: one missing program is one problem.
func (e *exam) add(f Finding) {
	f.File = e.displayPath(f.File)
	f.Message = secrets.Mask(f.Message)
	i := slices.IndexFunc(e.findings, func(other Finding) bool { return other.identity() == f.identity() })
	if i < 0 {
		e.findings = append(e.findings, f)
		return
	}
	known := &e.findings[i]
	if f.Level.Rank() > known.Level.Rank() {
		known.Level = f.Level
	}
	for _, event := range f.Events {
		if !slices.Contains(known.Events, event) {
			known.Events = append(known.Events, event)
		}
	}
}

func (f Finding) identity() [4]string { return [4]string{f.ID, f.Agent, f.File, f.Message} }

func (e *exam) cannotVerify(format string, args ...any) {
	if note := secrets.Mask(fmt.Sprintf(format, args...)); !slices.Contains(e.unverified, note) {
		e.unverified = append(e.unverified, note)
	}
}

// displayPath shortens a path to count from the project or the home folder, so that a baseline fits other machines.
func (e *exam) displayPath(path string) string {
	for _, base := range [][2]string{{e.facts.Root, ""}, {e.home, "~"}} {
		relative, err := filepath.Rel(base[0], path)
		if err == nil && filepath.IsAbs(path) && filepath.IsLocal(relative) {
			return filepath.Join(base[1], relative)
		}
	}
	return path
}
