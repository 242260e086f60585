package jsonc

import (
	"strconv"
	"testing"
)

// FuzzEdit holds that an addition can be read back, keeps strict JSON strict,
// and leaves the very same bytes when it is taken out again.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		"",
		"{}",
		"\ufeff{\r\n\t\"hooks\": {\"Stop\": [1, 2,],},\r\n}\r\n",
		`{"a": 1 /* one */, "hooks": { }}`,
		"{\n  // why\n  \"hooks\": {\n    \"Stop\": [ // none\n    ]\n  } // last\n}\n// end",
	} {
		f.Add(text)
	}
	const value = `{"command":"gate"}`
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse(text)
		if err != nil {
			return
		}
		wasStandard, list := doc.Standard(), Path{"hooks", "Stop"}
		trace, err := doc.Append(list, value)
		if err != nil {
			expectRefusal(t, text, list, err)
			return
		}
		array, _ := doc.walk(list)
		added := Path{"hooks", "Stop", strconv.Itoa(len(items(array)) - 1)}
		if doc.Get(added) != value || doc.Standard() != wasStandard {
			t.Fatalf("%q became %q", text, doc)
		}
		if err := doc.Delete(added); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if err := doc.Restore(list, trace); err != nil || doc.String() != text {
			t.Fatalf("%q came back as %q: %v", text, doc, err)
		}
	})
}

// expectRefusal accepts an error only where a value of another type is in the way of the list.
func expectRefusal(t *testing.T, text string, list Path, err error) {
	doc, _ := Parse(text)
	parent, array := doc.Get(list[:1]), doc.Get(list)
	parentIsOther := parent != "" && parent[0] != '{'
	arrayIsOther := array != "" && array[0] != '['
	if !parentIsOther && !arrayIsOther {
		t.Fatalf("%q: %v", text, err)
	}
}
