package risk

import (
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// Screen is Check for a caller that wants only the findings of some level and above, and asks again
// as the change grows. It says which files have no bearing on those findings. While such a file stays
// as it is, the caller may set it aside, and count it in Change.Rest.
//
// The findings are those of the whole change as long as the config is the same,
// and each of the Questions was also asked when the files that it concerns were set aside.
//
// So a rule that looks across files must say what it relies on: see inspection.anyFile.
func (c *Checker) Screen(change Change, level pack.Level) (Screening, error) {
	run := &inspection{Change: change, floor: level}
	run.ask(AnyKind, append([]string{"frameworks"}, change.Frameworks...)...)
	findings, err := c.run(run)
	if err != nil {
		return Screening{}, err
	}
	screening := Screening{
		Findings:  slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Level.Rank() < level.Rank() }),
		Files:     make([]Bearing, len(change.Files)),
		Questions: run.questions,
	}
	report.Sort(screening.Findings)
	for _, file := range run.files {
		screening.Files[file.index] = Bearing{IsNone: !file.matters, Kinds: file.kinds(), LinesLost: file.sourceLost()}
	}
	return screening, nil
}

// Screening is the result of Screen.
type Screening struct {
	Findings []report.Finding
	Files    []Bearing // in the order of Change.Files
	// Questions are what the rules looked for across the change, and found in no file or in too few.
	// Each comes with the kinds of file that could have it. A question may quote a secret.
	Questions map[string]Kinds
}

// Bearing is what a file means for a screening.
type Bearing struct {
	IsNone    bool // the file can be set aside
	Kinds     Kinds
	LinesLost int // its part of Rest.LinesLost
}

// Rest sums up the files that a caller of Screen has set aside.
type Rest struct {
	LinesLost int
	// Folders are all those above the files, in the order of NearestFirst.
	Folders []string
}

// Kinds is a set of kinds of file, such as tests, or files that have lost lines.
type Kinds uint16

// AnyKind holds all files.
const AnyKind = ^Kinds(0)

// The kinds besides the roles.
const (
	shortenedCode Kinds = 1 << iota // code that has lost a line
	editedSource                    // see changedFile.isEditedSource
	firstRoleKind
)

func kindsOf(roles ...pack.Role) (kinds Kinds) {
	for _, role := range roles {
		kinds |= firstRoleKind << slices.Index(pack.Roles, role)
	}
	return kinds
}

func (f *changedFile) kinds() Kinds {
	kinds := kindsOf(f.role)
	if f.previousRole == pack.Code && f.linesRemoved > 0 {
		kinds |= shortenedCode
	}
	if f.isEditedSource() {
		kinds |= editedSource
	}
	return kinds
}

// kinds are those of the files that the rule is about.
func (r *rule) kinds() Kinds {
	isOther := func(role pack.Role) bool { return !r.hasRole(role) }
	return kindsOf(slices.DeleteFunc(slices.Clone(pack.Roles), isOther)...)
}

// ask notes a question that files which were set aside might answer.
func (run *inspection) ask(among Kinds, question ...string) {
	if run.questions == nil {
		run.questions = map[string]Kinds{}
	}
	run.questions[strings.Join(question, "\x00")] |= among
}

// anyFile reports whether a search across the change has found a file, and notes what that answer rests on.
func (run *inspection) anyFile(found *changedFile, among Kinds, question ...string) bool {
	if found == nil {
		run.ask(among, question...)
		return false
	}
	found.matters = true
	return true
}

func (run *inspection) firstFile(holds func(*changedFile) bool) *changedFile {
	if at := slices.IndexFunc(run.files, holds); at >= 0 {
		return run.files[at]
	}
	return nil
}

// counts reports whether a finding can change the result: by its own level, or as a file that is out of scope.
func (run *inspection) counts(id, category string, level pack.Level) bool {
	if run.floor == "" {
		return true
	}
	if level.Rank() >= run.floor.Rank() && !run.isUnwanted(id, category) {
		return true
	}
	return strings.HasPrefix(id, pathRulePrefix) && run.ruleCounts(run.rules.detector(scopePrefix+category))
}

func (run *inspection) findingCounts(f report.Finding) bool {
	return run.counts(f.ID, f.Category, f.Level)
}

// ruleCounts is counts for the worst finding that a rule can give. The rule may be nil.
func (run *inspection) ruleCounts(r *rule) bool {
	return r != nil && run.counts(r.ID, r.category(), r.level)
}

// countsIn is ruleCounts for a file that has been narrowed.
func (run *inspection) countsIn(file *changedFile, r *rule) bool {
	if file.needsAllFindings {
		return r != nil
	}
	return run.ruleCounts(r)
}

// dependsOnOthers reports whether a finding that counts may hang on any other finding of its file.
func (run *inspection) dependsOnOthers(file *changedFile) bool {
	isConditional := func(lost loss) bool { return lost.rule.isConditional() && run.ruleCounts(lost.rule) }
	return run.floor == "" || slices.ContainsFunc(file.pending, run.findingCounts) ||
		slices.ContainsFunc(file.losses, isConditional)
}

// narrow drops what inspect found in a file and cannot count, so that no rule searches the change for its sake.
func (run *inspection) narrow(file *changedFile) {
	if file.needsAllFindings = run.dependsOnOthers(file); file.needsAllFindings {
		file.matters = true
		return
	}
	file.pending = nil
	file.losses = slices.DeleteFunc(file.losses, func(lost loss) bool { return !run.ruleCounts(lost.rule) })
	if len(file.losses) > 0 || len(file.lostChecks) > 0 || slices.ContainsFunc(file.findings, run.findingCounts) {
		file.matters = true
	} else {
		file.findings = nil
	}
}
