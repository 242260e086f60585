package shell

import (
	"slices"
	"strings"
)

// Options is a command's arguments, sorted into flags and operands.
type Options struct {
	Flags    []Flag // `-rf` gives -r, -f and -rf; `--` is a flag too, if something follows it
	Operands []string
	// abbreviates says that the program accepts the start of a long flag for the whole.
	abbreviates bool
}

// Flag is one flag, with its dashes.
type Flag struct{ Name, Value string }

// Has reports whether one of the flags is switched on. `--name=value` asks for that value.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		name, value, exact := strings.Cut(name, "=")
		return slices.ContainsFunc(o.Values(name), func(given string) bool {
			if exact {
				return given == value
			}
			return given != "false" && given != "none"
		})
	})
}

// Values lists what the flags of these names are given.
func (o Options) Values(names ...string) []string {
	var values []string
	for _, flag := range o.Flags {
		mayBeAbbreviated := o.abbreviates && len(flag.Name) > 2 && strings.HasPrefix(flag.Name, "--")
		isMeant := func(name string) bool {
			if mayBeAbbreviated {
				return strings.HasPrefix(name, flag.Name)
			}
			return name == flag.Name
		}
		if slices.ContainsFunc(names, isMeant) {
			values = append(values, flag.Value)
		}
	}
	return values
}

func (o Options) value(names ...string) string { return first(o.Values(names...)) }

// parseOptions reads flags anywhere among the operands. valued lists those that take a value.
func parseOptions(args []string, valued string) Options {
	var o Options
	for len(args) > 0 {
		var ended bool
		if args, ended = o.readFlags(args, valued); ended {
			o.Operands = append(o.Operands, args...)
			break
		}
		if len(args) > 0 {
			o.Operands, args = append(o.Operands, args[0]), args[1:]
		}
	}
	return o
}

// leadingOptions reads flags up to the first operand, as a program that runs another does.
func leadingOptions(args []string, valued string) Options {
	var o Options
	o.Operands, _ = o.readFlags(args, valued)
	return o
}

// readFlags adds the flags at the start of args to o. ended says that it stopped at `--`.
func (o *Options) readFlags(args []string, valued string) (remaining []string, ended bool) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0]
		args = args[1:]
		if word == "--" {
			if len(args) > 0 {
				o.Flags = append(o.Flags, Flag{Name: word})
			}
			return args, true
		}
		if o.readFlag(word, valued) && len(args) > 0 {
			o.Flags[len(o.Flags)-1].Value, args = args[0], args[1:]
		}
	}
	return args, false
}

// readFlag adds the flags of one word to o. It reports whether the next word is the value of the last one.
func (o *Options) readFlag(word, valued string) bool {
	name, value, attached := strings.Cut(word, "=")
	o.Flags = append(o.Flags, Flag{name, value})
	if isOneFlag := word[1] == '-' || len(name) == 2 || listed(valued, name); isOneFlag {
		return !attached && listed(valued, name)
	}
	const longestCluster = 32
	for i := 1; i < min(len(name), longestCluster); i++ {
		letter := "-" + name[i:i+1]
		if needsValue := listed(valued, letter); needsValue || listed(valued, letter+"=") {
			o.Flags = append(o.Flags, Flag{letter, word[i+1:]})
			return needsValue && i+1 == len(word)
		}
		o.Flags = append(o.Flags, Flag{Name: letter})
	}
	return false
}

// valuedFlags lists a program's flags that take a value, where a value could be
// mistaken for a flag or an operand that matters. `-u=` takes one only if it is attached.
func valuedFlags(program string) string {
	switch program {
	case "git commit":
		return "-m --message -F --file -C -c -t --author --date --trailer --fixup --squash -u= -S="
	case "git merge", "git tag", "git stash", "git notes", "git update-ref":
		return "-m --message -F"
	case "git checkout", "git switch":
		return "-b -B -c -C --orphan --conflict"
	case "git restore":
		return "-s --source --conflict"
	case "git clean":
		return "-e --exclude"
	case "git push":
		return "-o --push-option --repo"
	case "git rebase":
		return "-x --exec --onto -s -X"
	case "git config":
		return "-f --file --type --default"
	case "git branch":
		return "-u --contains --merged --no-merged --sort --format --points-at"
	case "sed":
		return "-e --expression -f --file -i="
	case "awk", "gawk", "mawk":
		return "-F -v -f -i"
	case "perl", "ruby":
		return "-e -E -M -I -r -i="
	case "node", "nodejs", "bun", "tsx", "ts-node":
		return "-e --eval -p --print -pe -r"
	case "grep", "egrep", "fgrep", "rg", "ag":
		return "-e --regexp -f -m -A -B -C -g --glob -t --type --include --exclude --exclude-dir"
	case "cut":
		return "-d -f -c --delimiter --fields"
	case "shred":
		return "-n -s"
	case "make", "gmake":
		return "-C --directory -f --file -j="
	case "git clone":
		return "-b --branch --depth -o --origin -c --config --reference --filter -j"
	case "git init":
		return "-b --initial-branch --template"
	case "git worktree":
		return "-b -B --reason"
	case "git viberevert":
		return "--unsure --step --only --except --risk --finding -s --source --to"
	case "python", "pypy":
		return "-c -m -W -X"
	case "php":
		return "-r -d"
	case "cp", "mv", "ln", "install":
		return "-t --target-directory -m -o -g"
	case "truncate", "touch":
		return "-s --size -r -d -t"
	case "mkdir":
		return "-m"
	case "rsync":
		return "-e --exclude --include --filter -f --exclude-from --rsh --chmod --chown --port --bwlimit --timeout " +
			"--rsync-path --files-from --include-from"
	case "curl", "sort":
		return "-o --output"
	case "wget":
		return "-O --output-document"
	case "read":
		return "-d -p -n -t -u"
	case "fd", "fdfind":
		return "-e --extension -t --type -E --exclude -d --max-depth"
	case "kubectl", "oc", "helm":
		return "-n --namespace --context --kube-context --kubeconfig -l --selector -o -f --filename -k -c --container"
	case "docker", "podman", "docker-compose", "podman-compose":
		return "-H --host --context --file -p --project-name --profile --env-file"
	case "redis-cli", "valkey-cli":
		return "-h -p -a -n -u -s -r -i -t -d --user --pass --cert --key --cacert --cacertdir --sni"
	}
	if isSQLClient(program) {
		return "-c -e -q -Q"
	}
	return ""
}
