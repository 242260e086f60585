package porcelain

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"

	"viberevert/git"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
)

// page sends what write prints through git's pager, if stdout is a terminal.
func page(env *cli.Env, repo *git.Repo, write func(io.Writer) error) (err error) {
	command := ""
	if cli.IsTerminal(env.Stdout) {
		if command, err = repo.Pager(); err != nil {
			return err
		}
	}
	if command == "" {
		return buffered(env.Stdout, write)
	}
	pager := exec.Command("sh", "-c", command)
	// Git's defaults, which the user's own values override: keep colours, and quit on a short text.
	pager.Env = append([]string{"LESS=FRX", "LV=-c"}, os.Environ()...)
	pager.Stdout, pager.Stderr = env.Stdout, env.Stderr
	pipe, err := pager.StdinPipe()
	if err == nil {
		err = pager.Start()
	}
	if err != nil {
		return err
	}
	defer child.OutliveSignals()()
	out := bufio.NewWriter(pipe)
	err = write(out)
	// Quitting the pager early is no failure.
	_, _ = out.Flush(), pipe.Close()
	return cmp.Or(err, pager.Wait())
}

func buffered(to io.Writer, write func(io.Writer) error) error {
	out := bufio.NewWriter(to)
	return cmp.Or(write(out), out.Flush())
}

// isClosed reports whether the user has quit the pager, so that nothing more needs to be worked out.
func isClosed(out io.Writer) bool {
	_, err := out.Write(nil)
	return err != nil
}
