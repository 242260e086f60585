package secrets

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A key that a later gitleaks adds would otherwise be dropped in silence.
func TestGitleaksDataIsReadWhole(t *testing.T) {
	type list struct {
		Description, RegexTarget, Condition string
		Paths, Regexes, Stopwords           []string
	}
	var want struct {
		Title, MinVersion string
		Allowlist         list
		Rules             []struct {
			ID, Description, Regex, Path string
			Keywords                     []string
			Entropy                      float64
			SecretGroup                  int
			Allowlists                   []list
		}
	}
	err := toml.NewDecoder(strings.NewReader(gitleaks.DefaultConfig)).DisallowUnknownFields().Decode(&want)
	if err != nil {
		t.Fatal(err)
	}
	samePattern := func(p *pattern, source string) bool { return p.regexp().String() == source }
	sameList := func(a *allowlist, b list) bool {
		return a.target == b.RegexTarget && a.needsBoth == (b.Condition == "AND") &&
			slices.Equal(a.stopwords, b.Stopwords) &&
			slices.EqualFunc(a.paths, b.Paths, samePattern) && slices.EqualFunc(a.regexes, b.Regexes, samePattern)
	}
	got := readGitleaksData()
	if len(got.rules) != len(want.Rules) || !sameList(got.global, want.Allowlist) {
		t.Fatalf("read %d of %d rules, or another global allowlist", len(got.rules), len(want.Rules))
	}
	for i, w := range want.Rules {
		g := got.rules[i]
		if g.id != w.ID || g.description != w.Description || g.regex != w.Regex || g.path != w.Path ||
			g.entropy != w.Entropy || g.secretGroup != w.SecretGroup || !slices.Equal(g.keywords, w.Keywords) ||
			!slices.EqualFunc(g.allowlists, w.Allowlists, sameList) {
			t.Errorf("%s was read as %+v", w.ID, g)
		}
	}
}

func TestEveryPatternCompiles(t *testing.T) {
	for _, r := range slices.Concat(allRules().rules, credentialRules().rules) {
		for _, p := range []*pattern{r.pattern, r.path} {
			if p == nil {
				continue
			}
			if _, err := regexp.Compile(p.source); err != nil {
				t.Errorf("%s: %v", r.id, err)
			}
		}
		for _, word := range r.keywords {
			if len(word) < 2 || word != strings.ToLower(word) {
				t.Errorf("%s: the keyword %q can never be found", r.id, word)
			}
		}
	}
}

// Keywords, windows and judges must not lose what a rule's own pattern describes.
func TestGeneratedKeysAreFoundAndMasked(t *testing.T) {
	// A random text for these patterns is no key, or not one that we accept. TestScan has real ones.
	unsuited := []string{privateKeyID, "private-key-base64", "jwt", "curl-auth-header", "curl-auth-user",
		"sourcegraph-access-token", "facebook-access-token"}
	sources := map[string]string{}
	for _, g := range readGitleaksData().rules {
		if g.path == "" && !slices.Contains(unsuited, g.id) {
			sources["gitleaks/"+g.id] = g.regex
		}
	}
	for _, r := range providerRules() {
		if !slices.Contains(unsuited, r.id) {
			sources["own/"+r.id] = r.pattern.source
		}
	}
	const samples = 20
	for id, source := range sources {
		random, found := rand.New(rand.NewPCG(1, 2)), 0
		for range samples {
			text := "some text " + sampleKey(t, random, source) + " and more\n"
			matches := Scan("app.txt", []byte(text))
			if len(matches) == 0 {
				continue
			}
			found++
			if value := text[matches[0].Start:matches[0].End]; strings.Contains(Mask(text), value) {
				t.Errorf("%s: Mask left the secret in %q", id, text)
			}
		}
		// Some samples fall below the rule's entropy by chance.
		if found < samples*6/10 {
			t.Errorf("%s: found %d of %d keys such as %s", id, found, samples, sampleKey(t, random, source))
		}
	}
}

// sampleKey makes a text that a pattern matches, as a plain key or assignment.
func sampleKey(t *testing.T, random *rand.Rand, source string) string {
	t.Helper()
	source = strings.NewReplacer(gitleaksNamePrefix, "", gitleaksKeyEnd, "", wordStart, "",
		`(?:[ \t\w.-]{0,20})[\s'"]{0,3}`, "_key ", `(?:=|>|:{1,3}=|\|\||:|=>|\?=|,)[\x60'"\s=]{0,5}`, "= ").
		Replace(source)
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return generate(random, tree)
}

func generate(random *rand.Rand, tree *syntax.Regexp) string {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(tree.Rune))
		}
		return string(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		var choices []rune
		for bounds := range slices.Chunk(tree.Rune, 2) {
			for r := max(bounds[0], ' '); r <= min(bounds[1], '~'); r++ {
				choices = append(choices, r)
			}
		}
		return string(choices[random.IntN(len(choices))])
	case syntax.OpAlternate:
		return generate(random, tree.Sub[random.IntN(len(tree.Sub))])
	}
	times := 1
	if tree.Op == syntax.OpRepeat {
		times = max(tree.Min, min(tree.Max, 32))
	} else if tree.Op == syntax.OpPlus {
		times = 12
	}
	var text strings.Builder
	for range times {
		for _, part := range tree.Sub {
			text.WriteString(generate(random, part))
		}
	}
	return text.String()
}
