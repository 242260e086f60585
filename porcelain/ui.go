package porcelain

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/pflag"

	"viberevert/porcelain/cli"
	"viberevert/porcelain/sibling"
)

// uiProgram is a program of its own, so that hooks do not pay for starting its libraries.
const uiProgram = "viberevert-ui"

func uiCommand() cli.Command {
	return cli.Command{
		Name:    "ui",
		Group:   cli.Inspect,
		Summary: "Browse sessions, turns and steps in the terminal, and take any of them back",
		Description: `It opens on the latest turn, beside its files, findings and diff, and follows a
running agent. / searches prompts, commands and paths in all sessions, and ? lists
the keys.

x takes back the selected step, turn or file, and X also all after it. r restores a
file, s stages, and u undoes. Each shows a preview, and y then runs the command.

Secrets are hidden. Colours follow git's settings and NO_COLOR.`,
		Bind: func(*pflag.FlagSet) cli.Action { return runUI },
	}
}

func runUI(*cli.Env, []string) error {
	program, err := exec.LookPath(sibling.Find(uiProgram))
	if err != nil {
		return fmt.Errorf("%s is neither beside git-viberevert nor on PATH; install it again", uiProgram)
	}
	return fmt.Errorf("%s cannot be started: %w", program, syscall.Exec(program, []string{program}, os.Environ()))
}
