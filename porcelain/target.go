package porcelain

import (
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

const targetHelp = `TARGET is a session or a checkpoint: its name, its id, or the id's start or end.
SESSION@3 is a step and SESSION@t2 a turn, as ` + "`log`" + ` numbers them. As a moment, @3 is
the state after step 3 and @3^ the state before it. SESSION@last is the checkpoint that
it took last, and @{1 hour ago} or @{2027-01-02 13:00} the last one by that time.
Where the session is left out, the latest is meant.`

// targetNames lists what completion offers.
func targetNames(env *cli.Env, sessionsOnly bool) []string {
	w, err := workspace.Open(env.Dir)
	if err != nil {
		return nil
	}
	defer w.Close()
	names, _ := session.IDs(w)
	if sessionsOnly {
		return names
	}
	checkpoints, _ := w.Checkpoints()
	for _, checkpoint := range checkpoints {
		if names = append(names, checkpoint.ID); checkpoint.Name != "" {
			names = append(names, checkpoint.Name)
		}
	}
	return names
}
