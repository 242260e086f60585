package porcelain

import (
	"fmt"
	"strings"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

const targetHelp = `TARGET is a session or a checkpoint: its name, its id, or the id's start or end.
SESSION@3 is a step and SESSION@t2 a turn, as ` + "`log`" + ` numbers them. As a moment, @3 is
the state after step 3 and @3^ the state before it. SESSION@last is the checkpoint that
it took last, and @{1 hour ago} or @{2027-01-02 13:00} the last one by that time.
Where the session is left out, the latest is meant.`

// targetNames lists what completion offers for the start of a word.
func targetNames(env *cli.Env, typed string, sessionsOnly bool) []string {
	w, err := workspace.Open(env.Dir)
	if err != nil {
		return nil
	}
	defer w.Close()
	if sessionName, _, isPart := strings.Cut(typed, "@"); isPart {
		return partNames(w, sessionName)
	}
	ids, _ := session.IDs(w)
	var checkpoints []workspace.Listed
	if !sessionsOnly {
		checkpoints, _ = w.Checkpoints()
	}
	var names []string
	for _, checkpoint := range checkpoints {
		ids = append(ids, checkpoint.ID)
		if checkpoint.Name != "" {
			names = append(names, checkpoint.Name)
		}
	}
	for _, id := range ids {
		if typed != "" && strings.HasPrefix(target.Short(id), typed) {
			names = append(names, target.Short(id))
		}
	}
	return append(ids, names...)
}

// partNames lists a session's turns and steps.
func partNames(w *workspace.Workspace, sessionName string) []string {
	whole, err := target.ResolveSession(w, sessionName)
	if err != nil {
		return nil
	}
	last, _ := whole.Session.LastMark()
	names := []string{sessionName + target.LastSuffix}
	for turn := last.Turn; turn > 0; turn-- {
		names = append(names, fmt.Sprint(sessionName, "@t", turn))
	}
	for step := last.Step; step > 0; step-- {
		names = append(names, fmt.Sprint(sessionName, "@", step))
	}
	return names
}
