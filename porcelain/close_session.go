package porcelain

import (
	"fmt"
	"io"

	"viberevert/plumbing/check"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/reportview"
)

// maxSummaryNames is how many findings, or files, a summary names.
const maxSummaryNames = 5

// maxLossNames is how many lost files a summary names. It is higher, since each may be somebody's work.
const maxLossNames = 50

// closeSession ends the session of run, shell or watch, and sums it up on stderr.
func closeSession(env *cli.Env, w *workspace.Workspace, s *session.Session) error {
	stop := showProgress(env, w, "Taking a checkpoint")
	err := s.End()
	stop()
	if err != nil {
		return fmt.Errorf("session %s could not be closed; mend the cause, and run `git viberevert end`: %w", s.ID, err)
	}
	if err := writeSummary(env.Stderr, w, s); err != nil {
		fmt.Fprintf(env.Stderr, "warning: the session is recorded, but its check failed: %s\n",
			render.Line(err.Error()))
	}
	pruneWhenDue(w)
	updateSafeCopySoon(w)
	fmt.Fprintf(env.Stderr, "Session: %s\nNext: viberevert check --since %s\n", s.ID, s.ID)
	return nil
}

func writeSummary(out io.Writer, w *workspace.Workspace, s *session.Session) error {
	result, err := check.OwnWork(w, s)
	if err != nil {
		return err
	}
	fmt.Fprint(out, reportview.Brief(result.AtLeast(result.Settings.Risk.WarnOn).Report.Assessment, maxSummaryNames))
	writeUnchecked(out, result.Ignored)
	writeUnsure(out, result.Unsure)
	writeLosses(out, "Lost", result.Losses)
	if len(result.Report.ChangedFiles)+len(result.Ignored)+len(result.Unsure) > 0 {
		fmt.Fprintf(out, "To take it back: %s rollback %s\n", cli.Invocation, s.ID)
	}
	return check.Save(w, result.File)
}

func writeUnchecked(out io.Writer, ignored []string) {
	if len(ignored) > 0 {
		fmt.Fprintf(out, "Also changed, but ignored and so not checked: %s\n", listSome(ignored, maxSummaryNames))
	}
}

func writeUnsure(out io.Writer, unsure []string) {
	if len(unsure) > 0 {
		fmt.Fprintf(out, "Unsure whether by the agent or by you: %s\n", listSome(unsure, maxSummaryNames))
	}
}

func writeLosses(out io.Writer, heading string, losses []snapshot.Loss) {
	if len(losses) == 0 {
		return
	}
	names := make([]string, len(losses))
	for i, loss := range losses {
		names[i] = fmt.Sprintf("%s (%s)", loss.Path, loss.Kind)
	}
	fmt.Fprintf(out, "%s, since no checkpoint holds it: %s\n", heading, listSome(names, maxLossNames))
}
