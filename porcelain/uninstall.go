package porcelain

import (
	"github.com/spf13/pflag"

	"viberevert/hooks/install"
	"viberevert/porcelain/cli"
)

func uninstallCommand() cli.Command {
	return cli.Command{
		Name:    "uninstall",
		Group:   cli.SetUp,
		Usage:   "--user [--AGENT...] | --TOOL | --all | --purge [--apply] [--force]",
		Summary: "Take out what install added",
		Description: `Removes the entries that ` + install.RegistryFile + ` records, with the files and
folders that were made for them. Everything else in those files stays.
With --user it does so in the agents' own settings. Checkpoints are not touched.

--purge shows what it takes to remove every trace from the repository: all of these
entries, the push guard, checkpoints, sessions, settings and the safe copy. With --apply
it does so, which cannot be undone.`,
		Examples: []string{"git viberevert uninstall --cursor", "git viberevert uninstall --all"},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			selector := bindSelector(flags, "%s: remove the %s", "everything that is recorded")
			var options install.Options
			flags.BoolVar(&options.Force, "force", false, "remove an entry that was edited, and keep a backup")
			purge := flags.Bool("purge", false, "show all that recording and installing have left in this repository")
			apply := flags.Bool("apply", false, "with --purge: remove it")
			return func(env *cli.Env, _ []string) error {
				if *purge || *apply {
					return runPurge(env, flags, *apply, options.Force)
				}
				return runUninstall(env, selector, options)
			}
		},
	}
}

func runUninstall(env *cli.Env, selector *adapterSelector, options install.Options) error {
	if selector.user {
		return uninstallForUser(env, selector, options)
	}
	adapters, err := selector.chosen()
	if err != nil {
		return err
	}
	engine, err := openInstaller(env)
	if err != nil {
		return err
	}
	var results []install.Result
	for _, adapter := range adapters {
		results = append(results, engine.Uninstall(adapter, options))
	}
	return printInstallResults(env, results)
}
