package spelling

import (
	"slices"
	"testing"
)

func TestDistance(t *testing.T) {
	for word, want := range map[string]int{"undo": 0, "udo": 1, "undoo": 1, "unda": 1, "nudo": 1, "nuod": 2, "": 4} {
		if got := Distance(word, "undo"); got != want {
			t.Errorf("%q is %d slips from undo, want %d", word, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	choices := []string{"guard", "require_confirm"}
	for word, want := range map[string]string{"Guadr": "guard", "confirm": "require_confirm", "colour": ""} {
		if got := Nearest(word, choices); got != want {
			t.Errorf("nearest to %q is %q, want %q", word, got, want)
		}
	}
}

func TestContaining(t *testing.T) {
	got := Containing("git-clen", []string{"core/git-clone", "core/rm", "core/git-clean"})
	if want := []string{"core/git-clean", "core/git-clone"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
