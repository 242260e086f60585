package risk

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"viberevert/rules/config"
	"viberevert/rules/keyword"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// The packs are split by the files that they are about, so that a change pays
// only for the YAML that it needs.
const (
	filesPack      = "risk-files"
	frameworksPack = "risk-frameworks"
	codePack       = "risk-code"
	migrationsPack = "risk-migrations"
	settingsPack   = "risk-settings"
	testsPack      = "risk-tests"
	removalsPack   = "risk-removals"
)

// packsFor names the only packs that apply to a file, so that its findings do not depend on which other files
// changed. The empty name stands for the custom rules.
func packsFor(file *changedFile) []string {
	names := []string{"", filesPack, frameworksPack}
	isHidden := strings.HasPrefix(file.Path, ".") || strings.Contains(file.Path, "/.")
	if isHidden || strings.Contains(file.Path, ".config.") {
		names = append(names, settingsPack) // a tool's settings may be written as code
	}
	for _, role := range []pack.Role{file.role, file.previousRole} {
		switch role {
		case pack.Code:
			names = append(names, codePack)
		case pack.Migration, pack.SQL:
			names = append(names, migrationsPack)
		case pack.Settings, pack.Manifest:
			names = append(names, codePack, settingsPack)
		case pack.Test:
			names = append(names, testsPack)
		}
	}
	if file.Status != report.Added {
		names = append(names, removalsPack)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// rule is a pack's rule with its level settled.
type rule struct {
	*pack.Matcher
	level      pack.Level
	position   int // in its pack
	overridden bool
	custom     bool // what it matches may be a secret, so it is never quoted
}

// finding reports the rule for a file. key tells it from the rule's other findings there.
func (r *rule) finding(path string, evidence []report.Evidence, key ...string) report.Finding {
	return report.Finding{
		ID:             r.ID,
		FindingID:      report.FindingID(r.ID, append([]string{path}, key...)...),
		Title:          strings.TrimSuffix(strings.TrimSpace(r.Headline()), "."),
		Level:          r.level,
		Confidence:     cmp.Or(r.Confidence, pack.HighConfidence),
		Category:       r.category(),
		Message:        strings.TrimSpace(cmp.Or(r.Message, r.Headline())),
		Evidence:       evidence,
		Recommendation: strings.TrimSpace(cmp.Or(r.Fix, "Change the code so that the rule no longer matches.")),
		Files:          []string{path},
	}
}

func (r *rule) category() string { return cmp.Or(r.Category, "custom") }

// isConditional reports whether the rule's findings depend on other findings or files.
func (r *rule) isConditional() bool {
	return r.Match.With != "" || r.Match.Fallback || len(r.Match.Without) > 0
}

// levelOf prefers an override to the rule's own level, and either to its verdict.
func levelOf(r pack.Rule, overridden bool, override string) pack.Level {
	hasOtherVerdict := overridden && pack.Verdict(override).Rank() != 0
	if r.Level != "" && !hasOtherVerdict {
		return r.Level
	}
	// A path that agents may not edit is still one that people commit.
	guardsPath := r.Event != pack.Check && r.Match.Added == "" && r.Match.Content == ""
	switch {
	case r.Verdict == pack.Block && !guardsPath:
		return pack.Critical
	case r.Verdict == pack.Block || r.Verdict == pack.Ask:
		return pack.High
	default:
		return pack.Medium
	}
}

// group is the rules of one pack, with one index for all their keywords.
type group struct {
	rules    []*rule
	keywords *keyword.Index
	owners   []*rule // by keyword
}

func loadGroup(settings *config.Config, selection pack.Selection) (*group, error) {
	selection.Overrides = settings.Overrides
	matchers, err := selection.Matchers()
	if err != nil {
		return nil, err
	}
	loaded := &group{}
	var keywords []string
	for _, matcher := range matchers {
		custom := len(selection.Packs) == 0
		replaced := !custom && slices.ContainsFunc(settings.Custom, func(r pack.Rule) bool {
			return r.ID == matcher.ID
		})
		if replaced || matcher.Event == pack.PreBash {
			continue
		}
		override, overridden := settings.Overrides[matcher.ID]
		r := &rule{
			Matcher: matcher, level: levelOf(matcher.Rule, overridden, override), overridden: overridden,
			custom: custom,
		}
		r.position = len(loaded.rules)
		loaded.rules = append(loaded.rules, r)
		for _, word := range r.Match.Keywords {
			keywords, loaded.owners = append(keywords, word), append(loaded.owners, r)
		}
	}
	loaded.keywords = keyword.New(keywords)
	return loaded, nil
}

// library loads each pack once. The empty name stands for the custom rules.
type library map[string]func() (*group, error)

func newLibrary(settings *config.Config) library {
	groups := library{
		"": sync.OnceValues(func() (*group, error) {
			return loadGroup(settings, pack.Selection{Custom: settings.Custom})
		}),
	}
	packs := []string{filesPack, frameworksPack, codePack, migrationsPack, settingsPack, testsPack, removalsPack}
	for _, name := range packs {
		groups[name] = sync.OnceValues(func() (*group, error) {
			return loadGroup(settings, pack.Selection{Packs: []string{name}})
		})
	}
	return groups
}

// ruleset is the rules that one change needs. It includes those that are off,
// because other rules build on what they match.
type ruleset struct {
	groups map[string]*group // by pack
	byID   map[string]*rule
}

func (l library) rulesFor(files []*changedFile, frameworks []string) (ruleset, error) {
	var names []string
	for _, file := range files {
		for _, name := range file.packs {
			applies := name != frameworksPack || len(frameworks) > 0
			if applies && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		go l[name]() //nolint:errcheck // parses in parallel; the loop below gets the result
	}
	set := ruleset{groups: map[string]*group{}, byID: map[string]*rule{}}
	for _, name := range names {
		loaded, err := l[name]()
		if err != nil {
			return ruleset{}, err
		}
		set.groups[name] = loaded
		for _, r := range loaded.rules {
			set.byID[r.ID] = r
		}
	}
	return set, nil
}

func (s ruleset) isOff(id string) bool { return s.byID[id].Verdict == pack.Off }

// detector returns a rule that Go implements, or nil if a custom rule has replaced it.
func (s ruleset) detector(id string) *rule {
	if r := s.byID[id]; r != nil && r.Match.Detector {
		return r
	}
	return nil
}
