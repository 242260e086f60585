package restore

import (
	"path"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// results gives a receipt one line for each path that a plan changes or leaves.
func results(plan *Plan) []Result {
	results := []Result{}
	listed := map[string]bool{}
	// From the back, so that a folder is listed only if nothing inside it is.
	for _, edit := range slices.Backward(plan.Files) {
		onlyFolder := !isOfFile(edit)
		isImplied := onlyFolder && listed[edit.Path] && edit.From.Kind != edit.To.Kind
		if !edit.From.SameOnDisk(edit.To) && !isImplied {
			results = append(results, fileResult(plan, edit, onlyFolder))
		}
		listed[edit.Path], listed[path.Dir(edit.Path)] = true, true
	}
	for _, change := range plan.Index {
		if !listed[change.Path] {
			results = append(results, indexResult(plan, change.Path))
		}
	}
	for _, rename := range plan.Renames {
		reason := "was spelled " + path.Base(rename.From)
		results = append(results, Result{Path: rename.To, Outcome: UntrackedRestored, Action: Restore, Reason: reason})
	}
	slices.SortFunc(results, func(a, b Result) int { return strings.Compare(a.Path, b.Path) })
	for _, edit := range plan.GitFiles {
		_, isStash := git.StashedCommit(edit.Path)
		edit.Path = GitDirLabel + edit.Path
		result := fileResult(plan, edit, false)
		if isStash {
			result.Reason = "an entry of `git stash list`"
		}
		results = append(results, result)
	}
	for _, left := range plan.Left {
		result := Result{Path: left.Path, Outcome: SkippedExcluded, Action: Keep, Reason: left.Reason, Lost: left.Lost}
		if left.Conflicts {
			result.Action = Mark
		}
		results = append(results, result)
	}
	return results
}

func indexResult(plan *Plan, name string) Result {
	if plan.operation == Staging {
		return Result{Path: name, Outcome: TrackedRestored, Action: AddToIndex}
	}
	return Result{Path: name, Outcome: TrackedRestored, Action: Restage, Reason: "in the index only"}
}

func fileResult(plan *Plan, edit snapshot.Change, isFolder bool) Result {
	result := Result{Path: edit.Path, Outcome: TrackedRestored, Action: Restore}
	if isFolder {
		result.Path += "/"
	}
	if edit.To.Class != snapshot.Tracked || isFolder {
		result.Outcome = UntrackedRestored
	}
	switch {
	case edit.To.Kind == snapshot.Absent:
		result.Outcome, result.Action = UntrackedDeleted, Delete
	case edit.From.Kind == snapshot.Absent:
		result.Action = Recreate
	case plan.Marked[edit.Path]:
		result.Action, result.Reason = Mark, "resolve the lines between its markers"
	case plan.Merged[edit.Path]:
		result.Action, result.Reason = Merge, "other changes in it are kept"
	case edit.From.Kind == edit.To.Kind && edit.From.Content == edit.To.Content:
		result.Action = Chmod
	}
	if plan.Overruled[edit.Path] {
		result.Reason = "replaces later work, which the emergency checkpoint holds"
	}
	return result
}

// moves gives a receipt one line for HEAD, and one for each other branch that moves.
func moves(refs *RefDelta) []Move {
	moves := []Move{}
	if refs == nil {
		return moves
	}
	if refs.From != refs.To {
		moves = append(moves, Move{Ref: "HEAD", From: refs.From.String(), To: refs.To.String()})
	}
	tip := func(id git.ID) string {
		if id.IsZero() {
			return "nothing"
		}
		return id.Short()
	}
	for _, branch := range refs.Branches {
		staysCurrent := branch.Name == refs.From.Branch && branch.Name == refs.To.Branch
		if branch.From != branch.To && !staysCurrent {
			moves = append(moves, Move{
				Ref: strings.TrimPrefix(branch.Name, git.BranchPrefix), From: tip(branch.From), To: tip(branch.To),
			})
		}
	}
	return moves
}
