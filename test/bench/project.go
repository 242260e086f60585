package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// project is a repository to time things in.
type project struct {
	dir    string
	files  []string
	random *rand.Rand
}

// generate commits a tree of the shape of a large source tree: some 16 files to a folder, four levels deep.
func (b *bench) generate(count int) *project {
	p := b.emptyProject()
	for i := range count {
		folder := i / 16
		p.files = append(p.files,
			fmt.Sprintf("area%d/part%d/unit%d/source_%d.c", folder/400, folder/20%20, folder%20, i))
		p.write(p.files[i], p.code(200+p.random.IntN(1800)))
	}
	p.write(".gitignore", []byte("node_modules/\n.env\n"))
	p.commitAll()
	return p
}

// adopt commits a copy of a real tree.
func (b *bench) adopt(tree string) *project {
	p := b.emptyProject()
	p.run("cp", "-R", must(filepath.Abs(tree))+"/.", ".")
	p.commitAll()
	for file := range strings.SplitSeq(string(p.output("git", "ls-files", "-z")), "\x00") {
		info, err := os.Lstat(filepath.Join(p.dir, file))
		if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(filepath.Base(file), ".") {
			p.files = append(p.files, file)
		}
	}
	return p
}

// twinOf is a clone, for a peer that takes a repository over.
func (b *bench) twinOf(p *project) *project {
	twin := b.emptyProject()
	twin.files = p.files
	twin.run("git", "clone", "-q", p.dir, ".")
	twin.settleIndex()
	return twin
}

func (b *bench) emptyProject() *project {
	return &project{dir: must(os.MkdirTemp(b.dir, "project-")), random: rand.New(rand.NewPCG(1, 2))}
}

// commitAll leaves the objects in a pack and the index settled, as after a clone.
func (p *project) commitAll() {
	p.shell("git init -q -b main && git -c core.bigFileThreshold=1 -c core.compression=1 add -Af && git commit -qm " +
		"all && git repack -qd")
	p.settleIndex()
}

func (p *project) settleIndex() {
	time.Sleep(1100 * time.Millisecond) // git distrusts stat data from the second in which it wrote the index
	p.run("git", "update-index", "--really-refresh", "--force-write-index")
	syscall.Sync()
}

func (p *project) remove() { check(os.RemoveAll(p.dir)) }

var identifiers = strings.Fields(
	"buffer count index result handle config request parser value error state token key offset " +
		"length user session item")

// code is ordinary source text of about the given size.
func (p *project) code(size int) (text []byte) {
	word := func() string { return identifiers[p.random.IntN(len(identifiers))] }
	for len(text) < size {
		text = fmt.Appendf(text, "\t%s_%s = read_%s(%s, %d); /* the %s of each %s */\n",
			word(), word(), word(), word(), p.random.IntN(1000), word(), word())
	}
	return text
}

func (p *project) write(file string, data []byte) {
	file = filepath.Join(p.dir, file)
	check(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644))
}

// edit adds a new line to each of some files, which are spread evenly over the tree.
func (p *project) edit(count int) {
	for i := range count {
		p.addLine(p.files[i*len(p.files)/count])
	}
}

func (p *project) addLine(name string) {
	file := must(os.OpenFile(filepath.Join(p.dir, name), os.O_WRONLY|os.O_APPEND, 0))
	must(fmt.Fprintf(file, "/* %d */\n", rand.Uint32()))
	check(file.Close())
}

// edited is a contender that times a command after an edit.
func (p *project) edited(count int, argv ...string) func() sample {
	return func() sample {
		p.edit(count)
		return p.run(argv...)
	}
}

func (p *project) timing(argv ...string) func() sample { return p.edited(0, argv...) }

func (p *project) command(argv ...string) *exec.Cmd {
	process := exec.Command(argv[0], argv[1:]...)
	process.Dir = p.dir
	return process
}

func (p *project) output(argv ...string) []byte { return must(p.command(argv...).Output()) }

func (p *project) shell(script string) sample { return p.run("sh", "-ec", script) }

func (p *project) run(argv ...string) sample { return p.feed("", argv...) }

// feed times a whole process, which must succeed.
func (p *project) feed(input string, argv ...string) sample {
	var diagnostics bytes.Buffer
	process := p.command(argv...)
	process.Stdin, process.Stderr = strings.NewReader(input), &diagnostics
	var err error
	result := timed(func() { err = process.Run() })
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", argv, err, &diagnostics))
	}
	result.memory = peakMemory(process.ProcessState.SysUsage())
	return result
}

// ours is a command line as users type it, through git.
func ours(args ...string) []string { return slices.Concat([]string{"git", "viberevert"}, args) }

// hook times the gate on one event of Claude Code. The rest of the payload is given as JSON members.
func (p *project) hook(event, session, members string) sample {
	return p.feed(fmt.Sprintf(`{"session_id":%q,"cwd":%q,%s}`, session, p.dir, members), "viberevert-gate", event)
}

func bashCall(command string) string {
	return fmt.Sprintf(`"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}`, command)
}
