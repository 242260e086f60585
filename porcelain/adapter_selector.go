package porcelain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/hooks/install"
	"viberevert/porcelain/cli"
)

// adapterSelector holds the flags by which install and uninstall choose their adapters.
type adapterSelector struct {
	all, user bool
	named     map[string]*bool
}

// bindSelector declares the flags. helpFormat takes an adapter's name and its summary.
func bindSelector(flags *pflag.FlagSet, helpFormat, helpForAll string) *adapterSelector {
	selector := &adapterSelector{named: map[string]*bool{}}
	for _, adapter := range install.Adapters() {
		selector.named[adapter.Key] = flags.Bool(adapter.Flag, false,
			fmt.Sprintf(helpFormat, adapter.Name, adapter.Summary))
	}
	flags.BoolVar(&selector.all, "all", false, helpForAll)
	flags.BoolVar(&selector.user, "user", false, "the agents' own settings, which hold in every project")
	return selector
}

func (s *adapterSelector) chosen() ([]install.Adapter, error) {
	named := slices.DeleteFunc(install.Adapters(), func(a install.Adapter) bool { return !*s.named[a.Key] })
	switch {
	case s.all && len(named) == 0:
		return install.Adapters(), nil
	case !s.all && len(named) == 1:
		return named, nil
	}
	choices := ""
	for _, adapter := range install.Adapters() {
		choices += "--" + adapter.Flag + ", "
	}
	return nil, cli.Usagef("choose exactly one of %sor --all; or --user, for every project", choices)
}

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
