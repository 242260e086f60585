package install

import (
	"slices"

	"viberevert/hooks/agents"
)

// excludeTarget stands for git's list of this clone's ignored files, wherever that is.
const excludeTarget = ".git/info/exclude"

// subfolderAdapter repeats an agent's hooks in the file that it also reads in subfolders.
// That file belongs to one clone, and so does its record.
func subfolderAdapter(agent *agents.Agent) *Adapter {
	target := agent.SubfolderHooksFile
	if target == "" {
		return nil
	}
	return &Adapter{
		Key: agent.Key, Name: agent.Name, private: true,
		describe: func(r *request) ([]piece, error) {
			r.notes = append(r.notes, "In a subfolder it reads only "+target+", so this clone has hooks there too.")
			pieces := hookPieces(agent, wiring{hooksFile: target})
			exclusion := blockPiece(excludeTarget, "viberevert-"+agent.Key, "/"+target+"\n", atEnd)
			_, excluded, err := r.inspect(exclusion.op)
			if err != nil {
				return nil, err
			}
			// If the file is the user's, whether git ignores it stays the user's choice.
			if excluded != "" || !exists(r.pathOf(target)) {
				pieces = append(pieces, exclusion)
			}
			return pieces, nil
		},
	}
}

// planSubfolders adds the hooks for subfolders. If that fails, it takes its changes back and leaves a note,
// so that the project's own hooks are still installed.
func (e Engine) planSubfolders(p *plan, adapter Adapter, options Options) (recordChanged bool) {
	before, notes := slices.Clone(p.changes), p.notes
	recordChanged, err := e.planRecord(p, adapter, options)
	p.markForSubfolders(len(before))
	if err != nil {
		p.changes, p.notes = before, notes
		advice := "Start " + adapter.Name + " at the top of the project. A subfolder has no gate: "
		p.notes = append(p.notes, advice+err.Error()+".")
	}
	return recordChanged && err == nil
}

func (p *plan) markForSubfolders(first int) {
	for i := first; i < len(p.changes); i++ {
		p.changes[i].forSubfolders = true
	}
}
