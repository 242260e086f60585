package risk

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// termPrefix starts the ids of the rules that find a destructive operation.
const termPrefix = "migration.danger-term."

// operation is a hit of a rule on a destructive operation.
type operation struct {
	hit
	rule *rule
}

// matchesAnyDrop reports whether the rule matches whatever is dropped. Such a rule gives way to one that
// names the thing.
func (o operation) matchesAnyDrop() bool {
	return hasAnySuffix(o.rule.ID, ".alter-table-drop", ".execute-drop", ".runsql-drop")
}

// reportOperations makes one finding of each rule, in which each statement counts for only one rule.
func (run *inspection) reportOperations(file *changedFile, d *diff, found []operation) {
	slices.SortStableFunc(found, func(a, b operation) int { return cmp.Compare(a.match.start, b.match.start) })
	var rules []*rule
	hits := map[*rule][]hit{}
	for len(found) > 0 {
		size := 1
		for size < len(found) && d.new.inOneStatement(found[size-1].hit, found[size].hit) {
			size++
		}
		for _, o := range mainOperations(found[:size]) {
			if hits[o.rule] == nil {
				rules = append(rules, o.rule)
			}
			o.atMost = run.levelCap(o, file, d)
			hits[o.rule] = append(hits[o.rule], o.hit)
		}
		found = found[size:]
	}
	for _, r := range rules {
		run.reportHits(r, file, d, hits[r])
	}
}

func (s *side) inOneStatement(first, second hit) bool {
	if second.match.start < first.match.end {
		return true
	}
	between := s.code()[first.match.end:second.match.start]
	if !syntaxOf(s.path).sql {
		return false
	}
	return !containsAny(strings.ReplaceAll(between, "\r", ""), ";", "\n\n", "\nGO\n")
}

// mainOperations picks the one operation that stands for a statement. It also keeps those whose level the
// user has set.
func mainOperations(statement []operation) (kept []operation) {
	var best *operation
	for i, o := range statement {
		isNamed := slices.ContainsFunc(statement, func(other operation) bool {
			coversEnd := other.match.start < o.match.end && o.match.end <= other.match.end
			return coversEnd && !other.matchesAnyDrop() && other.rule.Verdict != pack.Off
		})
		switch {
		case o.rule.overridden:
			kept = append(kept, o)
		case o.matchesAnyDrop() && isNamed:
		case best == nil || o.outranks(*best):
			best = &statement[i]
		}
	}
	if best != nil {
		kept = append(kept, *best)
	}
	return kept
}

func (o operation) outranks(other operation) bool {
	return cmp.Or(o.rule.level.Rank()-other.rule.level.Rank(), other.rule.position-o.rule.position) > 0
}

// maxAnalysedMigration is the size above which no operation is lowered, since that takes reading the whole
// migration for each.
const maxAnalysedMigration = 64 << 10

// levelCap returns the highest level that an operation deserves, or "" to leave the rule's own level.
func (run *inspection) levelCap(o operation, file *changedFile, d *diff) pack.Level {
	code := d.new.code()
	if len(code) > maxAnalysedMigration {
		return ""
	}
	before, after := code[:o.match.start], code[o.match.start:]
	switch strings.TrimPrefix(o.rule.ID, termPrefix) {
	case "sql.drop-table":
		return run.levelCapOfDrop(file, d, before, after)
	case "sql.rename-table":
		table := renamedTo().FindStringSubmatch(after)
		if table != nil && appliesVerb(before, `drop\s+table`, table[1]) {
			return pack.Medium // the last step of rebuilding a table; the drop tells whether rows are lost
		}
	case "sql.drop-constraint":
		name := droppedName().FindStringSubmatch(after)
		if name != nil && appliesVerb(after, `add\s+constraint`, name[2]) {
			return pack.Medium
		}
	case "django.alter-field":
		return run.levelCapOfAlterField(file, after)
	}
	return ""
}

const sqlName = "(?:[\\w\"`]+\\.)?[\"`\\[]?(\\w+)"

var (
	droppedName = lazyRegexp(`(?i)^drop\s+\w+\s+(if\s+exists\s+)?` + sqlName + "[\"`\\]]?\\s*(,?)")
	renamedTo   = lazyRegexp(`(?i)^[^;]*\bto\s+` + sqlName)
)

// appliesVerb reports whether SQL applies a verb, which is a regular expression, to a name.
func appliesVerb(sql, verb, name string) bool {
	pattern := `(?i)\b` + verb + `\s+(if\s+(not\s+)?exists\s+)?` + strings.Replace(sqlName, `(\w+)`, name, 1) + `\b`
	return regexp.MustCompile(pattern).MatchString(sql)
}

const createTable = `create\s+(temp\w*\s+)?table`

func (run *inspection) levelCapOfDrop(file *changedFile, d *diff, before, after string) pack.Level {
	dropped := droppedName().FindStringSubmatch(after)
	if dropped == nil || dropped[3] == "," {
		return ""
	}
	table, ifExists := dropped[2], dropped[1] != ""
	isRebuilt := appliesVerb(before, `insert\s+into[^;]*\bfrom`, table) && appliesVerb(after, `rename\s+to`, table)
	if isRebuilt {
		return pack.Medium
	}
	isScratch := appliesVerb(before, createTable, table)
	clearsWay := ifExists && appliesVerb(after, createTable, table)
	if !isScratch && !clearsWay {
		return ""
	}
	mentions := func(text string) bool {
		return slices.Contains(namesOf(strings.ToLower(text)), strings.ToLower(table))
	}
	if mentions(d.old.text) {
		return ""
	}
	for earlier := range run.earlierMigrations(file) {
		if mentions(earlier) {
			return ""
		}
	}
	return pack.Low
}

func namesOf(text string) (names []string) {
	for _, name := range namesIn(text) {
		names = append(names, name)
	}
	return names
}

// earlierMigrations yields the text of the migrations before one, newest first.
// Some tools give each migration a folder, with a file of the same name in each.
func (run *inspection) earlierMigrations(file *changedFile) iter.Seq[string] {
	file.matters = true // they can change while the file does not
	folder, own, inner := path.Dir(file.Path), path.Base(file.Path), ""
	if !strings.ContainsAny(own, "0123456789") && strings.ContainsAny(path.Base(folder), "0123456789") {
		folder, own, inner = path.Dir(folder), path.Base(folder), own
	}
	return func(yield func(string) bool) {
		for _, entry := range slices.Backward(run.listTree(folder)) {
			if comesBefore(entry.Name(), own) && !yield(run.readTree(path.Join(folder, entry.Name(), inner))) {
				return
			}
		}
	}
}

// comesBefore orders migrations by their numbers, V9 before V10. Of the two halves of one migration, neither
// comes first.
func comesBefore(name, other string) bool {
	one, two := serialNumber().FindString(name), serialNumber().FindString(other)
	if one == "" || two == "" {
		return name != other
	}
	return cmp.Or(len(one)-len(two), strings.Compare(one, two)) < 0
}

var serialNumber = lazyRegexp(`[1-9][\d_.-]*\d|[1-9]`)

// changesData matches what can fail or do harm on a database in use, though it drops nothing.
var changesData = lazyRegexp(`(?i)\bupdate\s+\S+\s+set\b|\bRun(Python|SQL)\b|(\.|->)update\w*\(|` +
	`update_all|find_each|\.save\b|\bset\s+not\s+null|change_column_null|\b(grant|revoke)\s|\bpolicy\s|` +
	`\bcreate\s+(or\s+replace\s+)?(function|trigger|procedure)|->change\(|\.alter\(\)|` +
	`(?m)\badd\s[^;,\n]*not\s+null\s*[;,]`)

// onlyAdds reports whether a new migration leaves the rows that are there as they are.
func onlyAdds(file *changedFile, d *diff) bool {
	isNew := file.role == pack.Migration && file.Status == report.Added
	isReadable := d.unscanned == "" && len(d.new.text) <= maxAnalysedMigration
	return isNew && isReadable && !changesData().MatchString(d.new.code())
}

// mergeCopies makes one finding of the copies of a migration that a project keeps for several databases.
func mergeCopies(findings []report.Finding) (merged []report.Finding) {
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return cmp.Compare(a.Files[0], b.Files[0]) })
	first := map[string]int{}
	for _, finding := range findings {
		if !strings.HasPrefix(finding.ID, termPrefix) {
			merged = append(merged, finding)
			continue
		}
		file := finding.Files[0]
		name := serialNumber().FindString(path.Base(file))
		if name == "" {
			name = path.Base(path.Dir(file))
		}
		key := finding.ID + string(finding.Level) + name
		for _, evidence := range finding.Evidence {
			key += strings.Join(namesOf(evidence.Detail), " ")
		}
		// Only SQL has dialects, and only there does the evidence name the table.
		at, isCopy := first[key]
		if !isCopy || !syntaxOf(file).sql {
			first[key] = len(merged)
			merged = append(merged, finding)
			continue
		}
		merged[at].Files = append(merged[at].Files, file)
		merged[at].Evidence = append(merged[at].Evidence, report.Evidence{
			File: file, Line: finding.Evidence[0].Line, Detail: "the same in this copy",
		})
	}
	return merged
}
