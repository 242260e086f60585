package porcelain

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/profile"
	"viberevert/porcelain/render"
	"viberevert/rules/config"
	"viberevert/rules/framework"
)

type initOptions struct {
	profile string
	force   bool
}

func initCommand() cli.Command {
	return cli.Command{
		Name:    "init",
		Group:   cli.SetUp,
		Usage:   "[--profile NAME] [--force]",
		Summary: "Write a .viberevert.yml that suits this project",
		Description: "Writes a commented config at the top of the repository, for the framework that it finds there. " +
			"No other command needs it: without a config, the defaults apply.\n\n" +
			"Where several profiles fit, init asks on a terminal, and otherwise needs --profile.",
		Examples: []string{"git viberevert init", "git viberevert init --profile laravel --force"},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var opts initOptions
			flags.StringVar(&opts.profile, "profile", "",
				"use the profile `NAME`: "+strings.Join(profile.Names(), ", "))
			flags.BoolVar(&opts.force, "force", false, "replace an existing config, and keep a copy of it")
			return func(env *cli.Env, _ []string) error {
				opts.profile = strings.TrimSpace(opts.profile)
				if opts.profile == "" && flags.Changed("profile") {
					return cli.Usagef("--profile needs a name, such as %s", profile.Generic)
				}
				return runInit(env, opts)
			}
		},
	}
}

func runInit(env *cli.Env, opts initOptions) error {
	// A new project may get its config before its repository.
	root, copies := env.Dir, env.Dir
	next := "git init"
	if repo, err := git.Discover(env.Dir); err == nil {
		root, copies = repo.Root, repo.GitDir
		next = cli.Invocation + " install --all"
	} else if !errors.Is(err, git.ErrNoRepository) {
		return err
	}
	path := filepath.Join(root, config.ViberevertFile)
	if _, err := os.Lstat(path); err == nil && !opts.force {
		return fmt.Errorf("%s already exists; edit it, or replace it with `%s init --force`", path, cli.Invocation)
	}
	detected := framework.Detect(os.DirFS(root))
	name, err := chooseProfile(env, opts.profile, profile.Fitting(detected))
	if err != nil {
		return err
	}
	text := profile.Config(name, detected)
	kept, err := keepOldConfig(path, text, copies)
	if err != nil {
		return fmt.Errorf("cannot keep a copy of the old config, so it stays: %w", err)
	}
	if err := renameio.WriteFile(path, text, 0o666, renameio.WithTempDir(root)); err != nil {
		return fmt.Errorf("cannot write %s: %w", config.ViberevertFile, err)
	}
	fmt.Fprintf(env.Stdout, "Wrote %s (profile: %s)\n", render.Line(path), render.Line(name))
	if kept != "" {
		fmt.Fprintf(env.Stdout, "The old config is kept at %s\n", render.Line(kept))
	}
	fmt.Fprintf(env.Stdout, "Next: %s\n", next)
	return nil
}

func chooseProfile(env *cli.Env, given string, fitting []string) (string, error) {
	switch {
	case slices.Contains(profile.Names(), strings.ToLower(given)):
		return strings.ToLower(given), nil
	case given != "":
		fmt.Fprintf(env.Stderr, "%q gets the generic settings; the built-in profiles are %s\n",
			given, strings.Join(profile.Names(), ", "))
		return given, nil
	case len(fitting) <= 1:
		return cmp.Or(append(fitting, profile.Generic)...), nil
	case cli.IsTerminal(env.Stdin):
		return askProfile(env, fitting)
	}
	return "", fmt.Errorf("several profiles fit this project (%s); choose one, as in `%s init --profile %s`",
		strings.Join(fitting, ", "), cli.Invocation, fitting[0])
}

func askProfile(env *cli.Env, fitting []string) (string, error) {
	fmt.Fprintln(env.Stderr, "Several profiles fit this project:")
	for i, name := range fitting {
		fmt.Fprintf(env.Stderr, "  %d  %s\n", i+1, name)
	}
	for answers := bufio.NewScanner(env.Stdin); ; {
		fmt.Fprintf(env.Stderr, "Number or name [%s]: ", fitting[0])
		if !answers.Scan() {
			return "", errors.New("no profile was chosen, and nothing was written")
		}
		answer := cmp.Or(strings.ToLower(strings.TrimSpace(answers.Text())), fitting[0])
		if number, err := strconv.Atoi(answer); err == nil && 1 <= number && number <= len(fitting) {
			return fitting[number-1], nil
		}
		if slices.Contains(profile.Names(), answer) {
			return answer, nil
		}
	}
}

// keepOldConfig copies the file at path into folder, unless replacing it loses
// nothing. It returns the path of the copy.
func keepOldConfig(path string, replacement []byte, folder string) (string, error) {
	old, err := os.ReadFile(path)
	isUnchanged := err == nil && bytes.Equal(old, replacement)
	if errors.Is(err, fs.ErrNotExist) || isUnchanged {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, "viberevert-replaced-*.yml")
	if err != nil {
		return "", err
	}
	_, err = file.Write(old)
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}
