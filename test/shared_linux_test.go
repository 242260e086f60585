package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// teamMember returns a shell for a user of the group that shares the sandbox.
func (s *sandbox) teamMember(user int) func(script string) string {
	const group = 64000
	top := filepath.Dir(s.root)
	s.run("cp", filepath.Join(projectRoot, "bin", "git-viberevert"), top)
	s.run("git", "config", "--global", "safe.directory", "*")
	s.run("sh", "-ec", fmt.Sprintf("chmod 755 .. ../.. $HOME; chgrp -R %d .; chmod -R g+rwX .; "+
		"find . -type d -exec chmod g+s {} +", group))
	return func(script string) string {
		s.t.Helper()
		return s.run("PATH="+top+":/usr/bin:/bin", "TMPDIR=/tmp", "setpriv",
			fmt.Sprint("--reuid=", user), fmt.Sprint("--regid=", user),
			fmt.Sprint("--groups=", group), "sh", "-ec", "umask 002; "+script)
	}
}

func TestTwoUsersShareARepository(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it takes root to act as two users")
	}
	for name, before := range map[string]string{"from the start": "", "later": "git viberevert checkpoint; "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			ann, bob := s.teamMember(64001), s.teamMember(64002)
			ann("printf '.env\\n*.key\\n' >.gitignore; echo one >a; git add .; git commit -qm first; " +
				"echo team >.env; (umask 077; echo tulip >ann.key; echo tulip-2 >notes)")
			ann(before + "git config core.sharedRepository group")

			ann("umask 077; git viberevert run sh -c 'umask 002; echo two >a; echo changed >.env'")
			bob("git viberevert rollback --apply")
			if got := bob("cat a .env"); got != "one\nteam\n" {
				t.Errorf("Bob's rollback of Ann's session gave %q", got)
			}
			ann("git viberevert undo")

			// Each has a private file with the same bytes.
			bob("(umask 077; echo tulip >bob.key); git viberevert run rm bob.key")
			bob("git viberevert rollback --apply; grep tulip bob.key")
			bob("git viberevert prune --apply; git gc -q; git fsck --strict")
			ann("git viberevert run rm ann.key notes")
			ann("git viberevert rollback --apply; grep tulip ann.key; grep tulip notes")
			if report := bob("git viberevert doctor || true"); strings.Contains(report, "cannot be") {
				t.Errorf("doctor finds damage:\n%s", report)
			}

			readable := bob(`for store in .git/objects .git/viberevert/private/objects .git/*/private/user-64001; do
				GIT_OBJECT_DIRECTORY=$store git cat-file --batch-all-objects --batch || true; done`)
			if strings.Contains(readable, "tulip") || !strings.Contains(readable, "team") {
				t.Errorf("Bob can read:\n%q", readable)
			}
		})
	}
}
