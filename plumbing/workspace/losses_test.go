package workspace

import (
	"fmt"
	"testing"

	"viberevert/rules/config"
)

func TestLossesOfWhatIsNotHeld(t *testing.T) {
	for change, want := range map[string]string{
		"true":                            "",
		"rm -r node_modules main.o":       "",
		"echo more >>server.log":          "",
		"echo new >scratch/deep/new":      "",
		"touch scratch scratch/deep":      "",
		"echo held >kept":                 "",
		": >server.log":                   "server.log emptied;",
		"echo x >server.log":              "server.log changed;",
		"rm server.log":                   "server.log deleted;",
		"echo DUMP >dump.sql":             "dump.sql changed;",
		"rm -r scratch":                   "scratch/ deleted;",
		"rm scratch/deep/*":               "scratch/ emptied;",
		"echo ONE >scratch/deep/one":      "scratch/ changed;",
		"mv scratch/deep/one scratch/two": "scratch/ changed;",
		"rm -rf lib/.git":                 "lib/.git deleted;",
	} {
		t.Run(change, func(t *testing.T) {
			tree := newTestTree(t)
			tree.shell(
				`printf 'node_modules\n*.o\n*.log\n' >.gitignore; mkdir -p node_modules scratch/deep; git init -q lib
				echo one >scratch/deep/one; echo dump >dump.sql; echo started >server.log; touch main.o kept
				touch -d '1 hour ago' scratch/deep/one dump.sql`)
			expectLosses(tree, CaptureOptions{Rules: config.Rollback{Exclude: []string{"scratch/**", "dump.sql"}}},
				change, want)
		})
	}
}

func TestLossesInAFolderOverTheBudget(t *testing.T) {
	tree := newTestTree(t)
	tree.shell(`echo data >.gitignore; mkdir -p data/raw; cd data/raw; seq 5100 | xargs touch`)
	expectLosses(tree, CaptureOptions{}, "echo new >data/raw/77", "data/ changed;")
	expectLosses(tree, CaptureOptions{Recount: true}, "rm data/raw/*", "data/ emptied;")
}

func expectLosses(tree *testTree, reading CaptureOptions, change, want string) {
	tree.t.Helper()
	before := tree.record(reading)
	tree.shell(change)
	after := tree.record(reading)
	losses, err := after.Objects.Losses(tree.diff(before, after))
	tree.check(err)
	got := ""
	for _, loss := range losses {
		got += fmt.Sprintf("%s %s;", loss.Path, loss.Kind)
	}
	if got != want {
		tree.t.Errorf("after %s the losses are %q, want %q", change, got, want)
	}
}
