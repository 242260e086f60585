package restore

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"viberevert/plumbing/snapshot"
)

// randomTree has each name under at most one of its spellings, as a Mac's disk does.
func randomTree(random *rand.Rand, prefix string, depth int) files {
	tree := files{}
	for _, spellings := range [][]string{{"a", "A"}, {"\u00e9", "e\u0301", "\u00c9"}} {
		name := prefix + spellings[random.IntN(len(spellings))]
		switch kind := random.IntN(4); {
		case kind == 0:
		case kind == 1 || depth == 0:
			tree[name] = fmt.Sprint(random.IntN(2))
		default:
			tree[name+"/"] = ""
			maps.Copy(tree, randomTree(random, name+"/", depth-1))
		}
	}
	return tree
}

// carryOut does to a tree what the writer does to a disk.
func (w *world) carryOut(plan *Plan, before files) files {
	contents, lastNames := map[string]string{}, map[string]string{}
	for name, content := range before {
		if strings.HasSuffix(name, "/") {
			name, content = path.Clean(name), "/"
		}
		contents[looseKey(name)], lastNames[looseKey(name)] = content, path.Base(name)
	}
	for _, edit := range plan.Files {
		key := looseKey(edit.Path)
		if _, exists := contents[key]; exists != (edit.From.Kind != snapshot.Absent) {
			w.Fatalf("the plan is wrong about whether %s exists", edit.Path)
		} else if !exists {
			lastNames[key] = path.Base(cmp.Or(plan.spelledOnDisk[edit.Path], edit.Path))
		}
		if delete(contents, key); isFolder(edit.To) {
			contents[key] = "/"
		} else if edit.To.HasContent() {
			contents[key] = w.text(edit.To)
		}
	}
	for _, rename := range plan.Renames {
		lastNames[looseKey(rename.From)] = path.Base(rename.To)
	}
	after := files{}
	for key, content := range contents {
		name := ""
		for part := key; part != "."; part = path.Dir(part) {
			name = path.Join(lastNames[part], name)
		}
		if content == "/" {
			name, content = name+"/", ""
		}
		after[name] = content
	}
	return after
}

func TestRandomSpellingsComeBack(t *testing.T) {
	w := newWorld(t, fakes{ignoresSpelling: true})
	expect := func(seed uint64, what string, from, want files, r request) *Plan {
		w.now = from
		plan := w.plan(w.state(from), r)
		if got := w.carryOut(plan, from); !maps.Equal(got, want) || len(plan.Refusals)+len(plan.Left) > 0 {
			t.Fatalf("seed %d, %s:\nfrom %+q\n got %+q\nwant %+q\n%v %v",
				seed, what, from, got, want, plan.Refusals, plan.Left)
		}
		return plan
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		start := randomTree(random, "", 2)
		end, r := start, request{goal: w.state(start)}
		for range 1 + random.IntN(3) {
			next := randomTree(random, "", 2)
			end, r.deltas = next, slices.Insert(r.deltas, 0, w.delta(next, end))
		}
		plan := expect(seed, "rollback", end, start, r)
		again := request{deltas: []Delta{plan.Delta}, goal: w.state(end), replay: true}
		expect(seed, "resumed before any write", end, start, again)
		expect(seed, "resumed after all writes", start, start, again)
		halfway := *plan
		halfway.Renames = nil
		expect(seed, "resumed before the renames", w.carryOut(&halfway, end), start, again)
		again.deltas = []Delta{plan.reversed()}
		expect(seed, "undo", start, end, again)
	}
}
