package porcelain

import (
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/installview"
)

func hookUninstallCommand() cli.Command {
	return cli.Command{
		Name:    "hook uninstall",
		Group:   cli.SetUp,
		Usage:   "[--restore]",
		Summary: "Remove the git hooks",
		Description: `Removes only what hook install or a recording wrote, and exits 1 if there is none of it.
No later recording puts the push guard back.`,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			restore := flags.Bool("restore", false, "bring back the hook that hook install --force replaced")
			return func(env *cli.Env, _ []string) error { return runHookUninstall(env, *restore) }
		},
	}
}

func runHookUninstall(env *cli.Env, restore bool) error {
	engine, err := openInstaller(env)
	if err != nil {
		return err
	}
	outcome, err := engine.UninstallHooks(restore)
	if err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "Uninstalled from %s.\n", render.Line(outcome.Paths()))
	installview.Notes(env.Stdout, outcome)
	return nil
}
