package changes

import (
	"bytes"
	"math/rand/v2"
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
