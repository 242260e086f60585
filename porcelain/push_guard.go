package porcelain

import (
	"fmt"
	"io"

	"viberevert/git"
	"viberevert/hooks/doctor"
	"viberevert/hooks/install"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render"
	"viberevert/rules/pack"
)

const pushGuardFix = "Run `git viberevert hook install`, or `install --husky` with Husky, and commit the hook; " +
	"or use git 2.54 or later."

// GuardPushes makes every recording of this process put the push guard in place. If that fails, it warns, and
// the recording goes on.
func GuardPushes(warnings io.Writer) {
	workspace.BeforeNewRecord = func(repo *git.Repo) {
		if err := (install.Engine{Repo: repo}).GuardPushes(); err != nil {
			fmt.Fprintf(warnings, "Warning: %s. %s\n", render.Line(err.Error()), pushGuardFix)
		}
	}
}

func pushGuardFindings(repo *git.Repo) []doctor.Finding {
	problem := install.Engine{Repo: repo}.PushGuardProblem()
	if problem == nil {
		return nil
	}
	return []doctor.Finding{{
		ID: "push-unguarded", Level: pack.High, Dimension: doctor.Resilience,
		Message: problem.Error() + ".", Fix: pushGuardFix,
	}}
}
