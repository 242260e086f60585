package porcelain

import (
	"fmt"
	"os/exec"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/hooks/agents"
	"viberevert/hooks/install"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render/installview"
)

func installCommand() cli.Command {
	return cli.Command{
		Name:    "install",
		Group:   cli.SetUp,
		Usage:   "--user [--AGENT...] | --TOOL | --all [--dry-run] [--force-reinstall]",
		Summary: "Wire the gates and checks into an agent, a hook manager or CI",
		Description: `--user wires every agent on this machine, or those that you name, for all of your
projects. "git config viberevert.enabled false" leaves one repository out.

Without --user it edits this project's files, which the team shares.
An agent gets the gate's hooks and the MCP server. Git, Husky and Lefthook get
the commit check. --all takes each of these that the repository uses, but never
the GitHub Action.

Your files keep their comments, order and layout, and uninstall leaves them as
they were. Commit ` + install.RegistryFile + `, which records the edits.
A refusal changes nothing for that tool, and makes the exit status 1.`,
		Examples: []string{
			"git viberevert install --user", "git viberevert install --claude",
			"git viberevert install --all --dry-run",
		},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			selector := bindSelector(flags, "%s: add the %s", "every tool that the repository uses")
			var options install.Options
			flags.BoolVar(&options.DryRun, "dry-run", false, "print the edits as diffs, and write nothing")
			flags.BoolVar(&options.Force, "force-reinstall", false,
				"overwrite an edited entry or another workflow, and keep a backup")
			flags.BoolVar(&options.Migrate, "migrate-from-hook-install", false,
				"with --husky: remove the direct hook afterwards")
			flags.StringVar(&options.Source, "source", "",
				"with --github-action: build the tool from this git `URL`, or URL#COMMIT")
			return func(env *cli.Env, _ []string) error { return runInstall(env, selector, options) }
		},
	}
}

func runInstall(env *cli.Env, selector *adapterSelector, options install.Options) error {
	if selector.user {
		return installForUser(env, selector, options)
	}
	adapters, err := selector.chosen()
	if err != nil {
		return err
	}
	if selector.all {
		options.OnlyDetected = true
		adapters = slices.DeleteFunc(adapters, func(a install.Adapter) bool { return a.Key == install.WorkflowKey })
	}
	if err := checkInstallOptions(adapters, options); err != nil {
		return err
	}
	engine, err := openInstaller(env)
	if err != nil {
		return err
	}
	var results []install.Result
	for _, adapter := range adapters {
		result := engine.Install(adapter, options)
		results = append(results, result)
		isInPlace := result.Status != install.Refused && result.Status != install.Skipped
		if options.Migrate && adapter.Key == install.HuskyKey && isInPlace {
			results = append(results, engine.RetireDirectHook(options))
		}
	}
	err = printInstallResults(env, results)
	if slices.ContainsFunc(results, func(r install.Result) bool { return r.Status == install.Applied }) {
		warnIfNotOnPath(env, "viberevert", agents.GateProgram)
	}
	return err
}

func checkInstallOptions(adapters []install.Adapter, options install.Options) error {
	chosen := func(key string) bool {
		return slices.ContainsFunc(adapters, func(a install.Adapter) bool { return a.Key == key })
	}
	switch {
	case options.Migrate && !chosen(install.HuskyKey):
		return cli.Usagef("--migrate-from-hook-install goes with --husky")
	case options.Source == "":
		return nil
	case !chosen(install.WorkflowKey):
		return cli.Usagef("--source goes with --github-action")
	}
	return install.ValidateSource(options.Source)
}

func openInstaller(env *cli.Env) (install.Engine, error) {
	repo, err := git.Discover(env.Dir)
	return install.Engine{Repo: repo, Version: Version}, err
}

func printInstallResults(env *cli.Env, results []install.Result) (err error) {
	for _, result := range results {
		installview.Result(env.Stdout, result)
		if result.Status == install.Refused {
			err = cli.Exit(1)
		}
	}
	return err
}

func warnIfNotOnPath(env *cli.Env, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			fmt.Fprintf(env.Stderr, "viberevert: %s is not on PATH; hooks that call it will block until it is\n",
				program)
		}
	}
}
