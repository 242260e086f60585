package git

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// gitIndex has git write an index of one version, and returns it with git's own listing.
func gitIndex(t testing.TB, format ObjectFormat, version int) (data []byte, listing string) {
	dir := t.TempDir()
	script := exec.Command("sh", "-ec", fmt.Sprintf(`
git init -q --object-format=%[3]s
 mkdir -p a/b; touch a/b/c a/b/d a.x "$(printf %%0200d 0)" z; git add .; git write-tree >/dev/null
printf '100755 %[2]s 2\ta/conflict\n120000 %[2]s 3\ta/conflict\n' | git update-index --index-info
git update-index --assume-unchanged z; test %[1]d = 2 || git update-index --skip-worktree a.x
git update-index --index-version %[1]d; git ls-files -sv`, version, strings.Repeat("11", format.Size()), format))
	script.Dir, script.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := script.Output()
	if err != nil {
		t.Fatal(err)
	}
	if data, err = os.ReadFile(filepath.Join(dir, ".git", "index")); err != nil {
		t.Fatal(err)
	}
	return data, string(out)
}

func TestIndexReadsAsGitListsIt(t *testing.T) {
	for i := range 6 {
		format, other, version := ObjectFormats[i%2], ObjectFormats[1-i%2], 2+i/2
		data, want := gitIndex(t, format, version)
		if _, err := parseIndex(bytes.NewReader(data), int64(len(data)), other); err == nil {
			t.Errorf("version %d in %s also reads as %s", version, format, other)
		}
		index, err := parseIndex(bytes.NewReader(data), int64(len(data)), format)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, row := range index.Rows {
			tag := map[IndexFlags]string{0: "H", AssumeUnchanged: "h", SkipWorktree: "S"}[row.Flags]
			if row.Stage != 0 {
				tag = "M"
			}
			fmt.Fprintf(&got, "%s %o %s %d\t%s\n", tag, row.Mode, row.ID, row.Stage, row.Path)
		}
		if got.String() != want {
			t.Errorf("version %d:\n%swant\n%s", version, &got, want)
		}
	}
}

func FuzzIndex(f *testing.F) {
	for version := 2; version <= 4; version++ {
		data, _ := gitIndex(f, SHA1, version)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := parseIndex(bytes.NewReader(data), int64(len(data)), SHA1)
		if err != nil {
			return
		}
		for _, rows := range []IndexRows{index.Rows, index.Folded()} {
			listed := 0
			for child := range rows.Children("") {
				listed += len(child.Rows)
			}
			if listed != len(rows) {
				t.Fatalf("the top folder has %d of %d rows", listed, len(rows))
			}
		}
	})
}
