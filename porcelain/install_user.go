package porcelain

import (
	"errors"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/hooks/install"
	"viberevert/plumbing/safecopy"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/policy"
)

func installForUser(env *cli.Env, selector *adapterSelector, options install.Options) error {
	adapters, named, err := selector.chosenForUser()
	if err != nil {
		return err
	}
	if err := checkInstallOptions(adapters, options); err != nil {
		return err
	}
	// Hooks that could record nothing must not look like protection.
	if _, err := git.Version(); err != nil {
		return err
	}
	options.OnlyDetected = !named
	var results []install.Result
	for _, adapter := range adapters {
		results = append(results, install.Engine{Version: Version}.Install(adapter, options))
	}
	err = printInstallResults(env, results)
	if !slices.ContainsFunc(results, func(r install.Result) bool { return r.Status != install.Skipped }) {
		return errors.New("no agent was found, so nothing is protected; name yours, as in `install --user --claude`")
	}
	if options.DryRun || !install.HasUserRecords() {
		return err
	}
	fmt.Fprintf(env.Stdout, "\nTo leave one repository out, run `git config %s false` there.\n", policy.EnabledKey)
	if failure := safecopy.Enable(); failure != nil {
		fmt.Fprintf(env.Stderr, "warning: projects get no safe copy: %s\n", render.Line(failure.Error()))
	} else {
		fmt.Fprintln(env.Stdout, safecopy.Announcement())
	}
	return err
}

func uninstallForUser(env *cli.Env, selector *adapterSelector, options install.Options) error {
	adapters, named, err := selector.chosenForUser()
	if err != nil {
		return err
	}
	var results []install.Result
	for _, present := range adapters {
		for _, adapter := range install.UserRemovals(present) {
			results = append(results, install.Engine{Version: Version}.Uninstall(adapter, options))
		}
	}
	// If no agent was named, those for which nothing changed get no line.
	isNoop := func(r install.Result) bool { return r.Status == install.Noop }
	eventful := slices.DeleteFunc(slices.Clone(results), isNoop)
	if !named && len(eventful) > 0 {
		results = eventful
	}
	if err := printInstallResults(env, results); err != nil || install.HasUserRecords() {
		return err
	}
	return safecopy.Disable()
}
