package places

import (
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// ChangedElsewhere names the files that a target has changed outside the caller's working tree, as its user would.
func ChangedElsewhere(
	w *workspace.Workspace, of target.Target, options target.WorkOptions,
) (paths []string, err error) {
	if of.Before {
		return nil, nil
	}
	parts, err := PartsOf(w, of, of.Contains)
	if err != nil {
		return nil, err
	}
	defer parts.Close()
	for _, part := range parts.All {
		if part.Workspace == w {
			continue
		}
		changed, err := part.changedPaths(options)
		if err != nil {
			return nil, err
		}
		for _, path := range changed {
			paths = append(paths, w.Spell(part.Workspace, path))
		}
	}
	return paths, nil
}

func (p Part) changedPaths(options target.WorkOptions) ([]string, error) {
	reading := p.Target.Inspect(p.Workspace)
	defer reading.Close()
	work, err := reading.Work(options)
	return session.ChangedPaths(reading.Objects(), []session.Span{{Files: work.Changes}}), err
}
