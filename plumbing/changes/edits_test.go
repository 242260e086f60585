package changes

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEditsLeadBackOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	text := func() (data []byte) {
		for range random.IntN(12) {
			data = append(data, []string{"a\n", "b\n", "c\r\n", "\n", "@@ -1 +1 @@\n", "d"}[random.IntN(6)]...)
		}
		return data
	}
	for range 2000 {
		change := Text{Before: text(), After: text()}
		lineDiff, err := change.LineDiff()
		if err != nil {
			t.Fatal(err)
		}
		if none := lineDiff.Without(nil); !bytes.Equal(none, change.After) {
			t.Fatalf("%q without nothing is %q", change.After, none)
		}
		if all := lineDiff.Without(lineDiff.Edits); !bytes.Equal(all, change.Before) {
			t.Fatalf("%q without all its edits is %q, want %q", change.After, all, change.Before)
		}
	}
}

func TestATrimmedFileHasTheEditsOfTheWhole(t *testing.T) {
	random, trimmed := rand.New(rand.NewPCG(1, 2)), 0
	lines := make([]string, 6000)
	for i := range lines {
		lines[i] = []string{fmt.Sprintf("the statement numbered %d\n", i), "}\n", "\n"}[max(random.IntN(6)-3, 0)]
	}
	for round := range 60 {
		at := []int{0, 1, marginLines, len(lines) - 3, random.IntN(len(lines) - 3)}[round%5]
		added := []string{"new\n", "}\n", "\n"}[:random.IntN(4)]
		before := strings.Join(lines, "")
		after := strings.Join(slices.Replace(slices.Clone(lines), at, at+random.IntN(4), added...), "")
		if round%2 == 0 {
			before, after = strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
		}
		text := Text{Before: []byte(before), After: []byte(after)}
		if _, _, isTrimmed := text.trimmed(); isTrimmed {
			trimmed++
		}
		lineDiff, err := text.LineDiff()
		if err != nil || string(lineDiff.Without(lineDiff.Edits)) != before {
			t.Errorf("round %d: taking back %v does not give the earlier text: %v", round, lineDiff.Edits, err)
		}
		whole, _ := text.Hunks(0)
		plus, minus, _ := text.countLines()
		if plus != strings.Count(whole, "\n+") || minus != strings.Count(whole, "\n-") {
			t.Errorf("round %d: +%d -%d lines, but the patch is\n%s", round, plus, minus, whole)
		}
	}
	if trimmed < 50 {
		t.Errorf("only %d texts were trimmed", trimmed)
	}
}
