// Package config reads a project's settings from .viberevert.yml and .claude/revet.yaml. Both files are
// optional. Start at Load, which returns a checked Config, or an Error that names the line of the mistake.
package config

import "viberevert/rules/pack"

// The two files, relative to the repository root.
const (
	ViberevertFile = ".viberevert.yml"
	RevetFile      = ".claude/revet.yaml"
)

// Config holds the settings of both files, with defaults filled in.
type Config struct {
	Version    int       `yaml:"version"`
	Risk       Risk      `yaml:"risk"`
	Frameworks []string  `yaml:"frameworks"` // in lower case; empty means detect them
	Checks     Checks    `yaml:"checks"`
	Commands   Commands  `yaml:"commands"`
	Rollback   Rollback  `yaml:"rollback"`
	Verify     Verify    `yaml:"verify"`
	Backup     Backup    `yaml:"backup"`
	Retention  Retention `yaml:"retention"`

	Packs     []string          `yaml:"packs"`
	Overrides map[string]string `yaml:"overrides"` // rule id to a verdict or a level, in lower case
	Custom    []pack.Rule       `yaml:"custom"`

	// VibeRevert accepts these keys and gives them no effect, and so do we.
	Profile  string   `yaml:"profile"`
	Policies []string `yaml:"policies"`
	Project  struct {
		Name string `yaml:"name"`
		Type string `yaml:"type"`
	} `yaml:"project"`
	LLM struct {
		Enabled bool `yaml:"enabled"`
	} `yaml:"llm"`
}

// Risk holds the levels at which a finding fails a check, and is shown.
type Risk struct {
	BlockOn pack.Level `yaml:"block_on" json:"block_on"`
	WarnOn  pack.Level `yaml:"warn_on" json:"warn_on"`
}

// Checks switches categories of findings on and off.
type Checks struct {
	Secrets        bool `yaml:"secrets" json:"secrets"`
	Dependencies   bool `yaml:"dependencies" json:"dependencies"`
	Migrations     bool `yaml:"migrations" json:"migrations"`
	Auth           bool `yaml:"auth" json:"auth"`
	Payments       bool `yaml:"payments" json:"payments"`
	Infra          bool `yaml:"infra" json:"infra"`
	Tests          bool `yaml:"tests" json:"tests"`
	ScopeExpansion bool `yaml:"scope_expansion" json:"scope_expansion"`
}

// Enabled reports whether findings of a category are wanted. A category that
// has no switch always is.
func (c Checks) Enabled(category string) bool {
	switch category {
	case "secrets":
		return c.Secrets
	case "dependencies":
		return c.Dependencies
	case "database":
		return c.Migrations
	case "auth":
		return c.Auth
	case "payments":
		return c.Payments
	case "infra", "deployment":
		return c.Infra
	case "test-gap":
		return c.Tests
	case "scope-expansion":
		return c.ScopeExpansion
	}
	return true
}

// Commands lists the command prefixes that are refused, and that need consent.
type Commands struct {
	Guard          []string `yaml:"guard"`
	RequireConfirm []string `yaml:"require_confirm"`
}

// Rollback holds the globs that take files out of checkpoints, and add ignored
// files to them. Parse has checked that they compile.
type Rollback struct {
	Exclude []string `yaml:"exclude"`
	Protect []string `yaml:"protect"`

	// Accepted without effect, as in VibeRevert.
	Enabled          bool `yaml:"enabled"`
	IncludeUntracked bool `yaml:"include_untracked"`
}

// Verify lists the commands that judge a selective rollback, in order.
type Verify struct {
	Commands []VerifyCommand `yaml:"commands"`
}

// VerifyCommand is a program and its arguments. No shell reads them.
type VerifyCommand struct {
	Command string   `yaml:"command" json:"command"`
	Args    []string `yaml:"args" json:"args"`
}

// Backup names the git remote that checkpoints are pushed to.
type Backup struct {
	Remote string `yaml:"remote"`
}

// Retention bounds what pruning keeps. No value is negative.
type Retention struct {
	MaxAgeDays   int `yaml:"max_age_days"`
	MaxSizeMB    int `yaml:"max_size_mb"`
	KeepSessions int `yaml:"keep_sessions"`
}

// Default returns the settings of a project that has neither file.
func Default() *Config {
	return &Config{
		Version: 1,
		Risk:    Risk{BlockOn: pack.Critical, WarnOn: pack.Medium},
		Checks: Checks{
			Secrets: true, Dependencies: true, Migrations: true, Auth: true,
			Payments: true, Infra: true, Tests: true, ScopeExpansion: true,
		},
		Retention: Retention{MaxAgeDays: 30, MaxSizeMB: 2048, KeepSessions: 10},
		Packs:     []string{"core"},
	}
}
