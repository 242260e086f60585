// Package risk checks a change against the rules of the risk packs and of a config. It does no I/O: the
// caller supplies the diff.
//
// Start at Checker.Check. It gives each file a role, and inspects each file's content by itself (file.go).
// Then come the rules that need the whole change, such as those on code that only moved. A detector is a rule
// that is written in Go, and has only its texts and its level in a pack.
package risk

import (
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/pathglob"
	"viberevert/rules/report"
)

// MaxFileSize is the size above which a caller leaves a file's content out,
// and says so in Content.Unscanned.
const MaxFileSize = 64 << 20

// Change is what Check judges.
type Change struct {
	Files []File
	// Load returns the content of Files[i]. It is called from several goroutines,
	// and perhaps again for a file, so that few contents are held at a time.
	Load       func(i int) (Content, error)
	Frameworks []string // configured, or else detected
	Task       string
	// TrustAllow says whether a person wrote an added line that bears an allow
	// comment. The line comes without outer white space. Nil trusts no such line.
	TrustAllow func(path, line string) bool

	// Tree holds the project's files, for what a change does not show: earlier migrations,
	// the scripts that a step runs, and environment files. It may be nil.
	Tree fs.FS
	// IsIgnored asks git about a path, and Committed returns a file as git had it before the change.
	// They are called from several goroutines. Without them, no environment file is read.
	IsIgnored func(path string) bool
	Committed func(path string) string

	Rest Rest // for Screen
}

// File is a changed path.
type File struct {
	Path         string
	PreviousPath string // of a renamed file
	Status       report.Status
}

// Content is a file before and after the change. Check recognises binary content itself.
type Content struct {
	Old, New string
	// Hunks is the diff without context lines. It is not needed where Old or New is empty.
	Hunks []Hunk
	// Unscanned is the caller's reason to leave the content out, such as its size.
	Unscanned string
}

// Hunk holds the numbers of a unified diff's `@@` line.
type Hunk struct {
	OldStart, OldLines, NewStart, NewLines int
}

// Checker holds a config's rules. It reads a pack and compiles a pattern when a
// change first needs it, so one Checker should serve many changes. It is safe
// for concurrent use.
type Checker struct {
	config  *config.Config
	exclude pathglob.Set
	library library
}

// New prepares the rules of a config.
func New(settings *config.Config) (*Checker, error) {
	exclude, err := pathglob.Compile(settings.Rollback.Exclude...)
	if err != nil {
		return nil, fmt.Errorf("rollback.exclude: %w", err)
	}
	return &Checker{config: settings, exclude: exclude, library: newLibrary(settings)}, nil
}

// inspection is the state of one call of Check or Screen.
type inspection struct {
	Change
	checks     config.Checks
	rules      ruleset
	files      []*changedFile
	envSecrets []envSecret
	kept       atomic.Int64 // bytes

	floor     pack.Level // of Screen; empty where all findings are wanted
	questions map[string]Kinds
}

// Check runs every rule. The same change always gives the same assessment.
func (c *Checker) Check(change Change) (report.Assessment, error) {
	run := &inspection{Change: change}
	findings, err := c.run(run)
	if err != nil {
		return report.Assessment{}, err
	}
	return run.assess(findings), nil
}

func (c *Checker) run(run *inspection) ([]report.Finding, error) {
	run.checks = c.config.Checks
	for i, file := range run.Files {
		// rollback.exclude must not be able to hide an edit of the config itself.
		if !c.exclude.Match(file.Path) || file.Path == config.ViberevertFile || file.Path == config.RevetFile {
			run.files = append(run.files, newChangedFile(i, file))
		}
	}
	var err error
	if run.rules, err = c.library.rulesFor(run.files, run.Frameworks); err != nil {
		return nil, err
	}
	run.envSecrets = run.findEnvSecrets()
	if err := run.eachContent(run.files, run.inspect); err != nil {
		return nil, err
	}
	if err := run.reportLosses(); err != nil {
		return nil, err
	}
	if err := run.reportLostChecks(); err != nil {
		return nil, err
	}
	run.reportLoneLockfiles()
	run.settlePending()
	if err := run.lowerSweeps(); err != nil {
		return nil, err
	}

	isUnwanted := func(finding report.Finding) bool { return run.isUnwanted(finding.ID, finding.Category) }
	findings := slices.DeleteFunc(slices.Concat(run.massDeletion(), run.scopeExpansion()), isUnwanted)
	for _, file := range run.files {
		findings = append(findings, run.withoutRepeats(slices.DeleteFunc(file.findings, isUnwanted))...)
	}
	return mergeCopies(findings), nil
}

func (run *inspection) isUnwanted(id, category string) bool {
	return run.rules.isOff(id) || !run.checks.Enabled(category)
}

func (run *inspection) filesWhere(holds func(*changedFile) bool) []*changedFile {
	return slices.DeleteFunc(slices.Clone(run.files), func(file *changedFile) bool { return !holds(file) })
}

// eachContent spreads files over the cores. visit may write only to its file.
func (run *inspection) eachContent(files []*changedFile, visit func(*changedFile, *diff)) error {
	var group errgroup.Group
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		group.Go(func() error {
			for i := int(taken.Add(1)); i <= len(files); i = int(taken.Add(1)) {
				file := files[i-1]
				d, err := run.diffOf(file)
				if err != nil {
					return fmt.Errorf("read %s: %w", file.Path, err)
				}
				visit(file, d)
			}
			return nil
		})
	}
	return group.Wait()
}

// maxKept is how many bytes of content are kept, so that a later pass need not read and compare them again.
const maxKept = 32 << 20

func (run *inspection) diffOf(file *changedFile) (*diff, error) {
	if file.diff != nil {
		return file.diff, nil
	}
	content, err := run.Load(file.index)
	if err != nil {
		return nil, err
	}
	d := newDiff(file, content, run.envSecrets)
	if file.Status != report.Added && run.kept.Add(int64(len(content.Old)+len(content.New))) <= maxKept {
		file.diff = d
	}
	return d, nil
}

func (run *inspection) assess(findings []report.Finding) report.Assessment {
	var changed []report.ChangedFile
	var unscanned []report.Unscanned
	for _, file := range run.files {
		changed = append(changed, report.ChangedFile{
			Path: file.Path, PreviousPath: file.PreviousPath, Status: file.Status,
		})
		if file.unscanned != "" {
			unscanned = append(unscanned, report.Unscanned{Path: file.Path, Reason: file.unscanned})
		}
	}
	assessment := report.Assess(changed, findings)
	assessment.DetectedFrameworks = append([]string{}, run.Frameworks...)
	assessment.Task = mask(run.Task, run.envSecrets)
	assessment.Unscanned = unscanned
	return assessment
}
