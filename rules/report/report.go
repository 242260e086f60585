// Package report is the saved result of a risk check, in the JSON shape that scripts and agents read. File is
// the whole document, and Assess builds its core from the findings.
package report

import (
	"slices"
	"time"

	"viberevert/rules/pack"
)

// SchemaVersion is the version of the JSON shape.
const SchemaVersion = "1.0"

// Kind says whether a report belongs to a session.
type Kind string

// The kinds of report.
const (
	SessionBound Kind = "session_bound"
	AdHoc        Kind = "ad_hoc"
)

// SinceKind says how the base of a check was named.
type SinceKind string

// The ways to name a base.
const (
	SinceGitRef         SinceKind = "git_ref"
	SinceCheckpointID   SinceKind = "checkpoint_id"
	SinceCheckpointName SinceKind = "checkpoint_name"
	SinceSessionID      SinceKind = "session_id"
	SinceActiveSession  SinceKind = "active_session"
)

// Status says what happened to a file.
type Status string

// The statuses.
const (
	Added       Status = "added"
	Modified    Status = "modified"
	Deleted     Status = "deleted"
	Renamed     Status = "renamed"
	TypeChanged Status = "type_changed"
)

// File is the content of report.json. Its times are UTC, in whole seconds.
type File struct {
	SchemaVersion    string    `json:"schema_version"`
	Kind             Kind      `json:"kind"`
	ReportID         string    `json:"report_id"`
	SinceKind        SinceKind `json:"since_kind"`
	SinceRef         string    `json:"since_ref"`
	SinceResolvedSHA string    `json:"since_resolved_sha"`
	StagedOnly       bool      `json:"staged_only,omitempty"`
	WrittenAt        time.Time `json:"written_at"`
	Report           Report    `json:"report"`
}

// Report is an assessment with the circumstances of its check.
type Report struct {
	SchemaVersion     string    `json:"schema_version"`
	SessionID         string    `json:"session_id"` // equals File.ReportID
	StartedAt         time.Time `json:"started_at"`
	EndedAt           time.Time `json:"ended_at,omitzero"`
	AgentCommand      string    `json:"agent_command,omitempty"`
	CheckpointID      string    `json:"checkpoint_id,omitempty"`
	RollbackAvailable bool      `json:"rollback_available"`
	Assessment
}

// Assessment is what the rules say about one change.
type Assessment struct {
	DetectedFrameworks []string      `json:"detected_frameworks"`
	Task               string        `json:"task,omitempty"` // with secrets masked
	RiskLevel          pack.Level    `json:"risk_level"`
	ChangedFiles       []ChangedFile `json:"changed_files"`
	Results            []Finding     `json:"results"`
	Unscanned          []Unscanned   `json:"unscanned,omitempty"`
	Summary            string        `json:"summary,omitempty"`
}

// ChangedFile is one file of the change. Its tags are the categories of its
// findings, folded ones included, and its level is their highest.
type ChangedFile struct {
	Path         string     `json:"path"`
	PreviousPath string     `json:"previous_path,omitempty"`
	Status       Status     `json:"status"`
	RiskTags     []string   `json:"risk_tags"`
	RiskLevel    pack.Level `json:"risk_level"`
}

// Unscanned names a file whose content no rule has read.
type Unscanned struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Reaches reports whether the file has a finding at or above level.
func (f ChangedFile) Reaches(level pack.Level) bool {
	return len(f.RiskTags) > 0 && f.RiskLevel.Rank() >= level.Rank()
}

// Reaches reports whether any finding is at or above level. A cluster has the
// level of its worst member, so the caps never change the answer.
func (a Assessment) Reaches(level pack.Level) bool {
	return len(a.Results) > 0 && a.RiskLevel.Rank() >= level.Rank()
}

// Findings returns every finding, with each cluster replaced by its members.
func (a Assessment) Findings() []Finding {
	var all []Finding
	for _, finding := range a.Results {
		if len(finding.Folded) > 0 {
			all = append(all, finding.Folded...)
		} else {
			all = append(all, finding)
		}
	}
	return all
}

// AtLeast returns the report without the results below level. Its risk level
// and summary still describe the whole change.
func (f File) AtLeast(level pack.Level) File {
	f.Report.Results = slices.DeleteFunc(slices.Clone(f.Report.Results), func(finding Finding) bool {
		return finding.Level.Rank() < level.Rank()
	})
	return f
}
