package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// maxEvidence is how many places a finding shows.
const maxEvidence = 5

// pathRulePrefix starts the ids of the rules that classify a file by its path.
const pathRulePrefix = "path-classifier."

// changedFile is a file with all that the rules have learnt about it. Only diff
// holds a part of the content, so that a large change is never in memory as a whole.
type changedFile struct {
	File
	index              int
	role, previousRole pack.Role
	words, packs       []string

	findings                 []report.Finding
	pending                  []report.Finding // those that depend on other findings or files
	losses                   []loss
	lostChecks               []lostCheck
	linesAdded, linesRemoved int
	depth                    depth // editsCode until knowsDepth
	knowsDepth               bool
	diff                     *diff // kept for a later pass, if there is room
	unscanned                string

	// matters keeps a caller of Screen from setting the file aside.
	matters bool
	// needsAllFindings says that even those below the level of Screen can decide one that reaches it.
	needsAllFindings bool
	contentDigest    string // of a file with lostChecks
}

func newChangedFile(index int, file File) *changedFile {
	changed := &changedFile{File: file, index: index, role: roleOf(file.Path), words: wordsOf(file.Path)}
	changed.previousRole = changed.role
	if file.PreviousPath != "" {
		changed.previousRole = roleOf(file.PreviousPath)
	}
	changed.packs = packsFor(changed)
	return changed
}

func (f *changedFile) previousPath() string { return cmp.Or(f.PreviousPath, f.Path) }

func (f *changedFile) report(r *rule, evidence ...report.Evidence) {
	f.add(r, r.finding(f.Path, evidence))
}

func (f *changedFile) add(r *rule, finding report.Finding) {
	if r.isConditional() {
		f.pending = append(f.pending, finding)
	} else {
		f.findings = append(f.findings, finding)
	}
}

// asEvidence stands for the file as a whole.
func (f *changedFile) asEvidence() report.Evidence {
	detail := strings.ReplaceAll(string(f.Status), "_", " ")
	if f.PreviousPath != "" {
		detail += " from " + f.PreviousPath
	}
	return report.Evidence{File: f.Path, Detail: detail}
}

// inspect runs all that needs a file's content.
func (run *inspection) inspect(file *changedFile, d *diff) {
	file.unscanned = d.unscanned
	file.linesAdded, file.linesRemoved = d.new.countChanged(), d.old.countChanged()
	run.reportSecrets(file, d)
	run.reportNewDependencies(file, d)
	run.reportGutted(file, d)
	run.reportStubs(file, d)
	run.noteLostChecks(file, d)
	run.reportUnboundValues(file, d)
	var operations []operation
	for _, name := range file.packs {
		rules, loaded := run.rules.groups[name]
		if !loaded {
			continue
		}
		var added, removed map[*rule][]int
		for _, r := range rules.rules {
			switch {
			case r.Match.Detector || !run.concerns(r, file):
			case len(r.Match.Keywords) == 0:
				run.matchPlain(r, file, d)
			default:
				if added == nil {
					added, removed = d.new.keywordOffsets(rules), d.old.keywordOffsets(rules)
				}
				hits := run.matchNearKeywords(r, file, d, added[r], removed[r])
				if r.custom || !strings.HasPrefix(r.ID, termPrefix) {
					run.reportHits(r, file, d, hits)
					continue
				}
				for _, h := range hits {
					operations = append(operations, operation{h, r})
				}
			}
		}
	}
	run.reportOperations(file, d, operations)
	run.narrow(file)
}

// concerns tests the conditions that cost next to nothing.
func (run *inspection) concerns(r *rule, file *changedFile) bool {
	if r.Match.Framework != "" && !slices.Contains(run.Frameworks, r.Match.Framework) {
		return false
	}
	return r.hasRole(file.role) || r.hasRole(file.previousRole)
}

func (r *rule) hasRole(role pack.Role) bool {
	return len(r.Match.In) == 0 || slices.Contains(r.Match.In, string(role))
}

func (r *rule) hasStatus(status report.Status) bool {
	return len(r.Match.Status) == 0 || slices.Contains(r.Match.Status, string(status))
}

func (r *rule) covers(path string, role pack.Role, words []string) bool {
	named := len(r.Match.Words) == 0 ||
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(r.Match.Words, word) })
	return named && r.hasRole(role) && r.MatchPath(path)
}

// appliesTo tests the conditions on the file as a whole. A file that is renamed to a path which the rule does
// not cover counts as deleted.
func (r *rule) appliesTo(file *changedFile, d *diff) bool {
	if !r.hasStatus(file.Status) && file.PreviousPath == "" {
		return false
	}
	status := file.Status
	if !r.covers(file.Path, file.role, file.words) {
		if file.PreviousPath == "" || !r.covers(file.PreviousPath, file.previousRole, wordsOf(file.PreviousPath)) {
			return false
		}
		status = report.Deleted
	}
	if !r.hasStatus(status) {
		return false
	}
	return r.Match.Lacks == "" || !r.Lacked(d.new.text)
}

// matchPlain runs a rule without keywords, as the gate would.
func (run *inspection) matchPlain(r *rule, file *changedFile, d *diff) {
	if !r.appliesTo(file, d) || !r.MatchContent(d.new.text) {
		return
	}
	switch {
	case r.Match.Added == "":
		file.reportPath(r, d)
	default:
		var numbers []int
		var lines []string
		for number, line := range d.new.changedLines() {
			numbers, lines = append(numbers, number), append(lines, line)
		}
		var hits []hit
		for _, i := range r.MatchAdded(lines) {
			hits = append(hits, hit{line: numbers[i], text: strings.TrimSpace(lines[i])})
		}
		run.reportHits(r, file, d, hits)
	}
}

// matchNearKeywords returns the matches that a file gained. For a rule on removals, it notes those that it lost.
func (run *inspection) matchNearKeywords(r *rule, file *changedFile, d *diff, added, removed []int) []hit {
	watched := added
	if r.Match.Removed != "" {
		watched = removed
	}
	if len(watched) == 0 || !r.appliesTo(file, d) || !r.MatchContent(d.new.text) {
		return nil
	}
	now, before := d.new.search(r, added), d.old.search(r, removed)
	gained, lost := subtract(now, before), subtract(before, now)
	seesOnlyCode := !r.custom && !r.overridden && !r.Match.Comments
	counts := len(gained) > 0
	if r.Match.Removed != "" {
		counts = len(lost) > len(gained)
	}
	if seesOnlyCode && counts && len(lost) > 0 && file.depthOf(d) != editsCode {
		return nil // the same matches, in another form
	}
	if r.Match.Removed != "" {
		run.noteLoss(r, file, d, lost, gained)
		return nil
	}
	return gained
}

// reportHits makes one finding of a rule's hits. It is low if every hit has a trusted allow comment.
func (run *inspection) reportHits(r *rule, file *changedFile, d *diff, hits []hit) {
	if len(hits) == 0 {
		return
	}
	open := slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return run.allows(file, d, h.text) })
	if len(open) > 0 {
		hits = open
	}
	weight := func(h hit) int { return cmp.Or(h.atMost, pack.Critical).Rank() }
	slices.SortStableFunc(hits, func(a, b hit) int { return weight(b) - weight(a) })
	var evidence []report.Evidence
	for _, h := range hits[:min(len(hits), maxEvidence)] {
		evidence = append(evidence, report.Evidence{File: file.Path, Line: h.line, Detail: r.describe(&d.new, h)})
	}
	finding := r.finding(file.Path, withRestCount(evidence, len(hits)))
	if len(open) == 0 {
		finding.Level = pack.Low
	} else if hits[0].atMost != "" {
		r.lower(&finding, hits[0].atMost, "seems to lose no data")
	}
	file.add(r, finding)
}

func (r *rule) describe(s *side, h hit) string {
	const unquoted = "matches the rule"
	if r.custom {
		return unquoted
	}
	return cmp.Or(s.quote(h.match), unquoted)
}

// withRestCount makes the last piece of evidence say how many of total are not shown.
func withRestCount(evidence []report.Evidence, total int) []report.Evidence {
	if rest := total - len(evidence); rest > 0 {
		evidence[len(evidence)-1].Detail += fmt.Sprintf(" (and %d more)", rest)
	}
	return evidence
}

// allows reports whether an added line bears an allow comment that a person
// wrote, or that was there before.
func (run *inspection) allows(file *changedFile, d *diff, line string) bool {
	marked := strings.Contains(line, "viberevert-allow") || strings.Contains(line, "gitleaks:allow")
	if !marked {
		return false
	}
	if d.old.hasChanged(line) {
		return true
	}
	return run.TrustAllow != nil && run.TrustAllow(file.Path, line)
}

// settlePending keeps the findings whose conditions on other findings and files hold.
func (run *inspection) settlePending() {
	accompanied := map[*rule]bool{}
	for _, file := range run.files {
		// Findings without a line, which come from rules on paths, go first. Of two fallbacks, those are the
		// ones to keep.
		slices.SortStableFunc(file.pending, func(a, b report.Finding) int {
			return min(a.Evidence[0].Line, 1) - min(b.Evidence[0].Line, 1)
		})
		for _, finding := range file.pending {
			r := run.rules.byID[finding.ID]
			if _, known := accompanied[r]; !known {
				accompanied[r] = run.isAccompanied(r)
			}
			needsNoTest := len(r.Match.Without) > 0 && file.depth != editsCode && !r.overridden && !r.custom
			if !accompanied[r] && !needsNoTest && r.follows(file.findings, finding) {
				file.findings = append(file.findings, finding)
			}
		}
	}
}

// isAccompanied reports whether the change has a file that the rule's Without names.
func (run *inspection) isAccompanied(r *rule) bool {
	isNamed := func(file *changedFile) bool { return file.Status != report.Deleted && r.MatchWithout(file.Path) }
	return len(r.Match.Without) > 0 && run.anyFile(run.firstFile(isNamed), AnyKind, "without", r.ID)
}

// follows tests With and Fallback against a file's earlier findings.
func (r *rule) follows(earlier []report.Finding, finding report.Finding) bool {
	if r.Match.Fallback {
		return !slices.ContainsFunc(earlier, func(f report.Finding) bool {
			return f.Category == finding.Category && strings.HasPrefix(f.ID, pathRulePrefix)
		})
	}
	return r.Match.With == "" ||
		slices.ContainsFunc(earlier, func(f report.Finding) bool { return strings.HasPrefix(f.ID, r.Match.With) })
}
