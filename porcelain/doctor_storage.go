package porcelain

import (
	"fmt"

	"viberevert/hooks/doctor"
	"viberevert/plumbing/health"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/pack"
)

// storageFindings lists the damage in what is stored, after a repair if one is wanted.
func storageFindings(env *cli.Env, repair bool) ([]doctor.Finding, error) {
	w, err := workspace.Open(env.Dir)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if repair {
		if err := repairRefs(env, w); err != nil {
			return nil, err
		}
	}
	damage, err := health.Check(w)
	findings := pushGuardFindings(w.Repo)
	for _, d := range damage {
		// A broken ref stops git, and an interrupted rollback leaves the tree half written. Other damage
		// spoils only one record.
		level := pack.High
		if d.Kind == health.BrokenRef || d.Kind == health.InterruptedRollback {
			level = pack.Critical
		}
		findings = append(findings, doctor.Finding{
			ID: string(d.Kind), Level: level, Dimension: doctor.Resilience, File: d.Subject,
			Message: d.Explanation, Fix: d.Fix,
		})
	}
	return findings, err
}

func repairRefs(env *cli.Env, w *workspace.Workspace) error {
	repaired, err := health.Repair(w)
	if err != nil {
		return err
	}
	for _, ref := range repaired {
		if ref.To.IsZero() {
			fmt.Fprintf(env.Stderr, "Removed %s, whose commit is lost.\n", render.Line(ref.Ref))
		} else {
			fmt.Fprintf(env.Stderr, "Repaired %s: it points to %s again.\n", render.Line(ref.Ref), ref.To.Short())
		}
	}
	return nil
}
