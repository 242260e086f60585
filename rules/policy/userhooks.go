package policy

import (
	"strings"
	"sync"

	"viberevert/rules/userstate"
)

// userHooksName is the name by which rules match any file that `install --user` wrote, wherever it is.
const userHooksName = "viberevert:user-hooks"

// UserHooksList is the file in which `install --user` lists those files, resolved, one on each line.
func UserHooksList() string { return userstate.Path("install", "guarded") }

var userHooks = sync.OnceValue(func() string { return readText(UserHooksList()) })

// isUserHooks reports whether a resolved path is one of the listed files or folders, or in one.
func isUserHooks(path string) bool {
	for listedHits := range strings.Lines(userHooks()) {
		if _, inside := Inside(strings.TrimSuffix(listedHits, "\n"), path); inside {
			return true
		}
	}
	return false
}

// holdsUserHooks reports whether one of the listed files lies below a folder.
func holdsUserHooks(folder string) bool { return strings.Contains("\n"+userHooks(), "\n"+folder+"/") }
