package porcelain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"viberevert/git"
	"viberevert/hooks/install"
	"viberevert/plumbing/safecopy"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/policy"
)

// chosenForUser returns the agents that are named, or else all.
func (s *adapterSelector) chosenForUser() (adapters []install.Adapter, named bool, err error) {
	if !filepath.IsAbs(os.Getenv("HOME")) {
		return nil, false, errors.New("HOME does not name a folder, so the agents' settings cannot be found")
	}
	all := install.UserAdapters()
	for _, adapter := range install.Adapters() {
		if !*s.named[adapter.Key] {
			continue
		}
		i := slices.IndexFunc(all, func(agent install.Adapter) bool { return agent.Flag == adapter.Flag })
		if i < 0 {
			return nil, false, cli.Usagef("--%s belongs to one repository, and does not go with --user", adapter.Flag)
		}
		adapters = append(adapters, all[i])
	}
	if adapters == nil || s.all {
		return all, false, nil
	}
	return adapters, true, nil
}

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
	// Of all the agents, only those with something to say are worth a line.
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
