package shell

import (
	"slices"
	"strings"
)

// wrapping describes a program that runs the command in its arguments.
type wrapping struct {
	valued        string // its flags that take a value
	script        string // its flags whose value is a command line
	chdir         string // its flags whose value is the folder to run in
	skip          int    // the operands before the command
	joins         bool   // a shell reads the operands, joined by spaces
	each          bool   // a shell reads each operand
	writesNothing bool   // it writes nothing itself
	plain         bool   // it only starts the command, here, and passes its exit status on
	host          Host
}

func wrappingOf(name string) (wrapping, bool) {
	switch name {
	case "command", "exec":
		return wrapping{valued: "-a", writesNothing: true, plain: true}, true
	case "builtin", "busybox", "noglob", "setsid":
		return wrapping{writesNothing: true}, true
	case "nohup", "unbuffer", "chronic", "caffeinate", "cross-env":
		return wrapping{plain: true}, true
	case "rtk", "rtk proxy", "rtk err", "rtk test", "rtk summary": // it shortens the output, and changes no file
		return wrapping{writesNothing: true}, true
	case "wsl":
		return wrapping{valued: "-d --distribution -u --user", chdir: "--cd"}, true
	case "concurrently":
		return wrapping{valued: "-n --names -c --prefix-colors -p --prefix -s --success", each: true}, true
	case "nice", "ionice", "stdbuf":
		return wrapping{valued: "-n -c -i -o -e --adjustment", writesNothing: true, plain: true}, true
	case "timeout":
		return wrapping{valued: "-s -k --signal --kill-after", skip: 1, writesNothing: true, plain: true}, true
	case "env":
		return wrapping{
			valued: "-u --unset", script: "-S --split-string", chdir: "-C --chdir", writesNothing: true, plain: true,
		}, true
	case "sudo", "doas", "pkexec", "run0":
		return wrapping{valued: "-u -g -h -p -C -r -t -U --user --group", chdir: "-D --chdir", plain: true}, true
	case "su", "runuser", "script", "nix-shell":
		return wrapping{valued: "-u -s -g", script: "-c --command --run"}, true
	case "xvfb-run", "fakeroot", "unshare", "systemd-run", "sail", "ddev", "lando", "spring", "symfony", "corepack",
		"faketty", "winpty", "proxychains", "proxychains4", "torsocks", "arch", "xcrun", "shx":
		return wrapping{}, true
	case "time", "strace", "ltrace", "dotenv":
		return wrapping{valued: "-f -o -e -p", plain: true}, true
	case "flock":
		return wrapping{valued: "-w -E --timeout", script: "-c --command", skip: 1}, true
	case "chroot", "taskset", "chrt", "gosu", "su-exec", "direnv exec", "aws-vault exec":
		return wrapping{skip: 1}, true
	case "nix develop", "nix shell":
		return wrapping{script: "-c --command"}, true
	case "screen", "dtach":
		return wrapping{valued: "-S -p -n"}, true
	case "tmux new-session", "tmux new", "tmux new-window", "tmux send-keys":
		return wrapping{valued: "-s -t -n -x -y", chdir: "-c", joins: true}, true
	case "watch":
		return wrapping{valued: "-n --interval", joins: true}, true
	case "npx", "pnpx", "bunx", "uvx", "npm exec", "npm x", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx",
		"bun x", "pipx run":
		return wrapping{valued: "-p --package --from --with -w --workspace", script: "-c --call"}, true
	case "bundle exec", "poetry run", "uv run", "pipenv run", "pdm run", "hatch run", "rye run", "conda run",
		"mamba run", "micromamba run", "pixi run", "composer exec", "asdf exec", "rbenv exec", "pyenv exec",
		"mise exec", "mise x", "op run", "doppler run", "dotenvx run", "railway run", "devbox run", "infisical run",
		"volta run", "fnm exec", "rustup run", "devenv shell":
		return wrapping{
			valued: "-n --name -p --prefix --python --with --extra --group --project --env-file -f -e -c --config",
			chdir:  "--directory --cwd",
		}, true
	case "ssh":
		return wrapping{
			valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", skip: 1, joins: true, host: Remote,
		}, true
	case "sshpass":
		return wrapping{valued: "-p -f"}, true
	case "heroku run":
		return wrapping{valued: "-a --app -r --remote", joins: true, host: Remote}, true
	case "fly ssh", "flyctl ssh", "vagrant ssh", "gcloud compute":
		return wrapping{script: "-C -c --command", host: Remote}, true
	case "kubectl exec", "oc exec", "kubectl run":
		return wrapping{valued: valuedFlags("kubectl") + " --image --env", skip: 1, host: Remote}, true
	}
	return wrapping{}, false
}

// wrapper follows a program that runs another, such as sudo or `npm exec`. It reports whether c is one.
func (a *analyzer) wrapper(s *scope, c Command) (string, bool) {
	if c.Program == "command" && leadingOptions(c.Argv[1:], "").Has("-v", "-V") {
		return "/usr/bin/" + first(c.Operands), true
	}
	words := leadingOptions(c.Argv[1:], valuedFlags(c.Program)+" --filter -F -C --dir --cwd --prefix").Operands
	if w, ok := wrappingOf(c.Program + " " + first(words)); ok {
		return a.unwrap(s, c, w, words[1:]), true
	}
	if w, ok := wrappingOf(c.Program); ok {
		return a.unwrap(s, c, w, c.Argv[1:]), true
	}
	if argv := launched(c, words); len(argv) > 0 {
		a.Opaque = true
		return a.run(s.subshell(), argv, c.Input), true
	}
	return "", false
}

// launched returns the tool that an interpreter or a package manager is asked to start.
func launched(c Command, words []string) []string {
	switch c.Program {
	case Unknown: // such as $SUDO
		return slices.DeleteFunc(slices.Clone(c.Argv), func(word string) bool { return programName(word) == Unknown })
	case "yarn", "pnpm", "bun":
		if first(words) == "workspace" {
			words = rest(words[1:])
		}
		if first(words) == "run" {
			words = words[1:]
		}
		if !listed("rm remove install unlink patch", first(words)) { // these are the package manager's own commands
			return words
		}
	case "python", "php", "ruby", "node":
		if i := slices.Index(c.Argv, "-m"); i > 0 && len(c.Argv)-i-2 >= len(words) {
			return c.Argv[i+1:]
		}
		if listed("manage.py artisan console rails rake prisma knex sequelize typeorm", programName(first(words))) {
			return words
		}
	}
	return nil
}

// unwrap takes a wrapper's own arguments off, and follows the command that is left.
func (a *analyzer) unwrap(s *scope, c Command, w wrapping, args []string) string {
	a.Opaque = a.Opaque || !w.writesNothing
	valued := w.valued + " " + w.script + " " + w.chdir
	o := leadingOptions(args, valued)
	for range w.skip {
		more := leadingOptions(rest(o.Operands), valued)
		o.Flags, o.Operands = append(o.Flags, more.Flags...), more.Operands
	}
	if w.host != Local {
		s = s.on(w.host)
	} else if c.Program != "command" && c.Program != "builtin" {
		s = s.subshell()
	}
	if dir := o.value(strings.Fields(w.chdir)...); dir != "" {
		s.changeDir(dir)
	}
	argv := o.Operands
	for len(argv) > 0 && setsEnvironment(c.Program, argv[0]) {
		name, value, _ := strings.Cut(argv[0], "=")
		s.export(name, value)
		argv = argv[1:]
	}
	scriptFlags := strings.Fields(w.script)
	if line := o.value(scriptFlags...); line != "" {
		return a.source(s, line+quote(argv...), c.Input)
	}
	takesLateScript := w.valued == "" || listed("su runuser script nix-shell", c.Program)
	if line := parseOptions(args, valued).value(scriptFlags...); line != "" && takesLateScript {
		return a.source(s, line, c.Input)
	}
	switch {
	case len(argv) == 0 && listed("ssh sudo su", c.Program), c.Program == "su":
		return a.source(s, c.Input, "")
	case w.each:
		return a.repeat(argv, func(line string) string { return a.source(s.subshell(), line, "") })
	case c.Program == "rtk" && first(argv) == "read":
		argv = append([]string{"cat"}, argv[1:]...)
	case w.joins:
		return a.source(s, strings.Join(argv, " "), c.Input)
	case c.Program == "mise":
		argv = argv[slices.Index(argv, "--")+1:]
	}
	return a.run(s, argv, c.Input)
}

// container follows `docker exec`, `docker run` and their like.
func (a *analyzer) container(s *scope, c Command) (string, bool) {
	if !listed("docker podman nerdctl docker-compose podman-compose", c.Program) {
		return "", false
	}
	global := valuedFlags("docker") + " -f"
	words := leadingOptions(c.Argv[1:], global).Operands
	composed := strings.HasSuffix(c.Program, "compose")
	if listed("compose container", first(words)) {
		composed = words[0] == "compose"
		words = leadingOptions(words[1:], global).Operands
	}
	if !listed("exec run", first(words)) {
		return "", false
	}
	o := leadingOptions(words[1:],
		"-e --env --env-file -u --user -w --workdir -v --volume --mount --volumes-from -p --publish --name "+
			"--network --net --platform --entrypoint -l --label -m --memory --cpus --gpus --add-host --cap-add "+
			"--pull --restart --index -h --hostname")
	host := Remote
	if words[0] == "run" && !composed && !o.Has("-v", "--volume", "--mount", "--volumes-from") {
		host = Scratch
	}
	a.Opaque = true
	return a.run(s.on(host), append(o.Values("--entrypoint"), rest(o.Operands)...), c.Input), true
}

// setsEnvironment reports whether a wrapper's operand is an assignment, or the `-` that clears all variables.
func setsEnvironment(wrapper, word string) bool {
	if wrapper == "env" && strings.Contains(word, "=") {
		return true
	}
	isAssignment := strings.Index(word, "=") > 0 && !strings.Contains(word, " ")
	return word == "-" || isAssignment
}
