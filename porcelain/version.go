package porcelain

import (
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/porcelain/cli"
)

// Version is the release that this source builds.
const Version = "2.0.0"

func versionCommand() cli.Command {
	return cli.Command{
		Name:    "version",
		Group:   cli.SetUp,
		Summary: "Print the version",
		Bind: func(*pflag.FlagSet) cli.Action {
			return func(env *cli.Env, _ []string) error {
				_, err := fmt.Fprintln(env.Stdout, Version)
				return err
			}
		},
	}
}
