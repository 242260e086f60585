package porcelain

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/hooks/doctor"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/doctorview"
	"viberevert/rules/pack"
)

type doctorOptions struct {
	baseline string
	json     bool
	repair   bool
}

func doctorCommand() cli.Command {
	return cli.Command{
		Name:    "doctor",
		Group:   cli.SetUp,
		Usage:   "[--repair] [--baseline FILE] [--json]",
		Summary: "Find out whether the gates would really run",
		Description: `Audits the hooks of Claude Code, Codex, Gemini CLI, Cursor and Copilot CLI, ours
or not, along with our plugin for OpenCode, the git hooks and the config.
It follows each command to its script, and executes none. It also looks for damaged
checkpoints. Every finding comes with a fix.

It judges the folder that it is run in: which hooks an agent that starts there loads,
whether you have trusted and approved them, and when they last fired. Outside a
repository it judges the set-up of install --user.

A dead or disabled gate is critical, and a critical finding makes the exit status 1.`,
		Examples: []string{"git viberevert doctor", "git viberevert doctor --baseline .viberevert/baseline.json"},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options doctorOptions
			flags.BoolVar(&options.repair, "repair", false, "first mend the broken refs of checkpoints")
			flags.StringVar(&options.baseline, "baseline", "", "compare with the report in `FILE`, or start one there")
			flags.BoolVar(&options.json, "json", false, "print the report as JSON")
			return func(env *cli.Env, _ []string) error { return runDoctor(env, options) }
		},
	}
}

func runDoctor(env *cli.Env, options doctorOptions) error {
	var damage []doctor.Finding
	repo, err := git.Discover(env.Dir)
	if err == nil {
		damage, err = storageFindings(env, options.repair)
	} else if errors.Is(err, git.ErrNoRepository) && !options.repair {
		repo, err = nil, nil
	}
	if err != nil {
		return err
	}
	report, err := doctor.Examine(repo, env.Dir, Version, damage)
	if err != nil {
		return err
	}
	if options.baseline != "" {
		if err := applyBaseline(env, report, options.baseline); err != nil {
			return err
		}
	}
	if options.json {
		err = render.JSON(env.Stdout, report)
	} else {
		doctorview.Write(env.Stdout, report)
	}
	if err == nil && report.Counts[pack.Critical] > 0 {
		return cli.Exit(1)
	}
	return err
}

// applyBaseline compares the report with the named file, or saves it there if there is none.
func applyBaseline(env *cli.Env, report *doctor.Report, name string) error {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(env.Dir, path)
	}
	earlier, err := os.ReadFile(path)
	if err == nil {
		if err := report.CompareWith(string(earlier)); err != nil {
			return fmt.Errorf("cannot use the baseline %s: %w; name a file that `doctor --json` wrote, or a new one",
				name, err)
		}
		return nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A baseline may be committed, so it holds none of this machine's paths.
	saved := *report
	saved.Facts.Root, saved.Facts.StateDir, saved.Facts.LastFired = "", "", nil
	var text bytes.Buffer
	if err := errors.Join(render.JSON(&text, saved), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, text.Bytes(), 0o644); err != nil {
		return err
	}
	fmt.Fprintf(env.Stderr, "Saved this report as the baseline %s.\n", render.Line(name))
	return nil
}
