package pathglob

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"src/**", "src/a/b.go", true},
		{"src/**", "lib/src/b.go", false},
		{"src", "src/a/b.go", true},
		{"./src/", "src/b.go", true},
		{"src", "srcs/b.go", false},
		{"README.md", "docs/README.md", false},
		{"*.log", "a/b/c.log", true},
		{"/*.log", "a/c.log", false},
		{"**/.env", ".env", true},
		{"a/**/b/*.go", "a/b/c.go", true},
		{"a/*.go", "a/b/c.go", false},
		{"**/*.{js,ts}", "x/y.ts", true},
	} {
		set, err := Compile(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := set.Match(c.path); got != c.want {
			t.Errorf("%q on %q = %v, want %v", c.pattern, c.path, got, c.want)
		}
	}
}

func TestMatchFolder(t *testing.T) {
	set, err := Compile("vendor/**", "**/cache/**", "logs/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]bool{"vendor": true, "a/cache": true, "logs": false, "a": false} {
		if got := set.MatchFolder(folder); got != want {
			t.Errorf("MatchFolder(%q) = %v, want %v", folder, got, want)
		}
	}
}

func TestLiteralPartsRuleOutNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(parts ...string) (text string) {
		for range 1 + random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	matches := 0
	for range 5000 {
		glob := join(strings.Fields(`a b ab / * ** **/ ? {a,b/} {,a*b} {a,{b,c}} [ab] \* , }`)...)
		set, err := Compile(glob)
		for i := 0; err == nil && i < 20; i++ {
			path, p := join("a", "b", "c", "a/b", "*", ",", "}"), set.patterns[0]
			if !p.match(path) {
				continue
			}
			if matches++; !p.mayMatch(path) && strings.HasPrefix(path, p.stem) {
				t.Errorf("%q matches %q, which lacks its parts %q", glob, path, p.needs)
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d paths matched", matches)
	}
}
