package shell

import (
	"path"
	"slices"
	"strings"
)

// Action is what a command does to a path.
type Action int

// The actions.
const (
	Write      Action = iota // replace a file
	Edit                     // change parts of a file
	Append                   // add to a file
	MakeFolder               // create a folder
	Displace                 // move a file or a folder away, or change its permissions
	Delete                   // delete a file
	DeleteTree               // delete a folder with all that is in it
)

// Change is one action on one path, which may be a glob.
type Change struct {
	Action Action
	Path   string // as from Command.Path
	Host   Host
	Dir    string
	// DirOnFailure takes the place of Dir if an earlier `cd` fails and the line goes on.
	DirOnFailure string
	// To is where a Displace moves the path, if that is known.
	To string
	// After is how many of Script.Commands have started when the change is made.
	After int
}

// noteChange adds a Change for each of the names.
func (a *analyzer) noteChange(s *scope, action Action, names ...string) {
	for _, name := range names {
		if file := a.charge(join(s.dir, name)); name != "" && !isStream(file) && a.isCertain(file) {
			enforceLimit(strings.Count(file, "/"), maxFolders, "256 folders in a path")
			a.Changes = append(a.Changes, Change{
				Action: action, Path: file, Host: s.host, Dir: s.dir, DirOnFailure: s.dirOnFailure,
				After: len(a.Commands),
			})
		}
	}
}

func isStream(file string) bool {
	return listed("/dev/null /dev/stdout /dev/stderr /dev/tty /dev/fd/1 /dev/fd/2", file)
}

// noteFileChanges notes the paths that a file utility changes. It reports whether those are all.
func (a *analyzer) noteFileChanges(s *scope, c Command) bool {
	switch c.Program {
	case "rm", "unlink", "shred":
		a.noteChange(s, pick(c.Has("-r", "-R", "--recursive"), DeleteTree, Delete), c.Operands...)
	case "remove-item":
		a.removeItems(s, a.readWindowsArguments(c.Argv[1:]), []string{Unknown})
	case "rimraf", "del-cli":
		a.noteChange(s, DeleteTree, c.Operands...)
	case "mkdir":
		a.noteChange(s, MakeFolder, c.Operands...)
	case "tee":
		a.noteChange(s, pick(c.Has("-a", "--append"), Append, Write), c.Operands...)
	case "touch":
		a.noteChange(s, Append, c.Operands...)
	case "truncate", "sponge":
		a.noteChange(s, Write, c.Operands...)
	case "trash", "trash-put":
		a.noteChange(s, Displace, c.Operands...)
	case "cp", "mv", "ln", "install", "rsync":
		a.noteCopies(s, c)
	default:
		a.notePartialChanges(s, c)
		return c.Program == "sed" && c.Has("-i", "--in-place") && harmlessSedScripts(c)
	}
	return len(c.Operands) > 0 && !slices.Contains(c.Operands, "") && c.Program != "rsync"
}

// notePartialChanges notes the paths that a program is known to change, though it may change others too.
func (a *analyzer) notePartialChanges(s *scope, c Command) {
	switch c.Program {
	case "chmod", "chown", "chattr":
		if mode := first(c.Operands); !strings.Contains(mode, "+x") && mode != "755" { // these cannot disable a hook
			a.noteChange(s, Displace, c.Operands...)
		}
	case "sed", "perl", "ruby", "yq", "awk", "gawk":
		if c.Has("-i", "--in-place", "--inplace") {
			a.noteChange(s, Edit, pick(c.Has("-e", "--expression", "-f"), c.Operands, rest(c.Operands))...)
		}
	case "sd":
		a.noteChange(s, Edit, rest(rest(c.Operands))...)
	case "vi", "vim", "nvim", "nano", "ed", "ex", "patch":
		a.noteChange(s, Write, c.Operands...)
	case "curl", "sort":
		a.noteChange(s, Write, c.Values("-o", "--output")...)
	case "wget":
		a.noteChange(s, Write, c.Values("-O", "--output-document")...)
	case "dd":
		for _, operand := range c.Operands {
			if file, ok := strings.CutPrefix(operand, "of="); ok {
				a.noteChange(s, Write, file)
			}
		}
	}
}

func (a *analyzer) noteCopies(s *scope, c Command) {
	sources, destination := c.Operands, c.value("-t", "--target-directory")
	if last := len(sources) - 1; destination == "" && last > 0 {
		sources, destination = sources[:last], sources[last]
	}
	writesNothingHere := strings.Contains(destination, ":") || c.Has("-n", "--dry-run")
	if c.Program == "rsync" && writesNothingHere {
		return
	}
	a.Opaque = a.Opaque || destination == ""
	if c.Program == "mv" {
		moves := len(a.Changes)
		a.noteChange(s, Displace, sources...)
		for i := range a.Changes[moves:] {
			a.Changes[moves+i].To = c.Path(destination)
		}
	}
	mirrors := c.Has("--delete", "--delete-before", "--delete-after", "--delete-during",
		"--delete-excluded", "--delete-delay", "--del")
	a.noteChange(s, pick(mirrors, DeleteTree, Write), destination)
	// Without an extension, it may be a folder.
	if name := path.Base(destination); strings.LastIndexByte(name, '.') <= 0 || name == ".." {
		for _, source := range sources {
			a.noteChange(s, Write, destination+"/"+path.Base(source))
		}
	}
}

// pick returns yes or no. Both are evaluated.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
