package changes

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestNoPartOfAValueIsTakenForAKey(t *testing.T) {
	for _, content := range []string{
		"A=hidden\nB=hidden",
		"\ufeffexport A = hidden\r\n\r\n# C=hidden\r\nB='hidden'\r\n",
		"A=\"one\nHIDDEN=\\\"two\nHIDDEN=three\"\nB=\n",
		"A='one\nHIDDEN=two'\nB=hidden",
		"A=-----BEGIN KEY-----\nHIDDEN=\n-----END KEY-----\nB=hidden\n",
		"A=one\nHidden9=\nHIDDEN==\nB=hidden\n",
	} {
		if keys := slices.Sorted(maps.Keys(dotenvValues([]byte(content)))); !slices.Equal(keys, []string{"A", "B"}) {
			t.Errorf("%q has the keys %q", content, keys)
		}
		shown := conceal(".env", true, []byte(content))
		keepsLines := strings.Count(shown, "\n") == strings.Count(content, "\n")
		if strings.Contains(strings.ToLower(shown), "hidden") || !keepsLines {
			t.Errorf("%q is shown as %q", content, shown)
		}
	}
}
