package session

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"viberevert/plumbing/workspace"
)

// Stamp changes whenever a session, a mark, a blocked call, a checkpoint or a rollback is recorded or removed.
// It opens no file, so it can be asked several times a second.
func Stamp(w *workspace.Workspace) string {
	var stamp strings.Builder
	add := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	ids, _ := IDs(w) // whoever reads the sessions meets the failure
	for _, id := range ids {
		for _, name := range []string{sessionFile, marksFile, blockedFile} {
			add(w.SharedPath("sessions", id, name))
		}
	}
	checkpoints, _ := os.ReadDir(w.SharedPath("checkpoints"))
	for _, folder := range checkpoints {
		add(w.SharedPath("checkpoints", folder.Name()))
	}
	// A standalone checkpoint is only a ref, in either of git's two formats.
	add(filepath.Join(w.Repo.CommonDir, workspace.CheckpointRefs))
	add(filepath.Join(w.Repo.CommonDir, "reftable"))
	return stamp.String()
}
