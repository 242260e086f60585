package workspace

import "testing"

func TestWhatWasPrivateStaysPrivate(t *testing.T) {
	for name, c := range map[string]struct {
		changes  []string // with a checkpoint after each
		path     string
		isPublic bool
	}{
		"no longer ignored": {[]string{"rm .gitignore"}, ".env", false},
		"without the stat cache": {[]string{"rm .gitignore .git/viberevert/stat-cache", "echo more >>.env"},
			".env", false},
		"deleted and made again":    {[]string{"rm .gitignore .env", "echo KEY=other >.env"}, ".env", false},
		"new in the folder":         {[]string{"rm .gitignore", "echo fresh >keys/new"}, "keys/new", false},
		"beside an added file":      {[]string{"rm .gitignore; echo a >keys/a; git add keys/a"}, "keys/id", false},
		"added":                     {[]string{"rm .gitignore", "git add .env"}, ".env", true},
		"a copy":                    {[]string{"cp .env copy"}, "copy", false},
		"a copy of a new file":      {[]string{"echo KEY=new | tee .env >copy"}, "copy", false},
		"a copy that came first":    {[]string{"echo KEY=new >copy", "cp copy .env"}, "copy", false},
		"a copy that was edited":    {[]string{"cp .env copy", "echo more >>copy"}, "copy", false},
		"a copy of an old version":  {[]string{"echo KEY=new >.env", "echo KEY=tulip >copy"}, "copy", false},
		"moved":                     {[]string{"mv keys/id id"}, "id", false},
		"a copy of trivial content": {[]string{"echo {} | tee keys/empty >copy"}, "copy", true},
		"another file":              {[]string{"echo unrelated >other"}, "other", true},
	} {
		t.Run(name, func(t *testing.T) {
			tree := newTestTree(t)
			tree.shell(`printf '.env\nkeys/\n' >.gitignore; echo KEY=tulip >.env; mkdir keys; echo secret >keys/id`)
			last := tree.record(CaptureOptions{})
			for _, change := range c.changes {
				tree.shell(change)
				last = tree.record(CaptureOptions{})
			}
			if node := tree.at(last, c.path); !node.HasContent() || tree.isPublic(last, c.path) != c.isPublic {
				t.Errorf("%s is %+v; want it held, and public: %v", c.path, node, c.isPublic)
			}
		})
	}
}

// rot13 keeps a file's size, so only reading the file tells it from its blob.
const addThroughFilter = `git config filter.rot.clean 'tr a-z n-za-m'; echo 'secret filter=rot' >.gitattributes
	echo tulip >secret; sleep 0.02; git add secret`

func TestAFilterThatIsGone(t *testing.T) {
	for name, recordBefore := range map[string]bool{"before the first checkpoint": false, "between two": true} {
		t.Run(name, func(t *testing.T) {
			tree := newTestTree(t)
			tree.shell(addThroughFilter)
			if recordBefore {
				tree.record(CaptureOptions{})
				tree.shell("rm .gitattributes; touch secret")
			} else {
				tree.shell("rm .gitattributes; git config --remove-section filter.rot")
			}
			last := tree.record(CaptureOptions{})
			node := tree.at(last, "secret")
			if exact, err := last.Objects.ReadContent(node); string(exact) != "tulip\n" || node.Blob == node.Content {
				t.Errorf("the checkpoint has %q (%v), and publishes it: %v", exact, err, node.Blob == node.Content)
			}
		})
	}
}
