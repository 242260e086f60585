package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// scaleSuite times each command and interface on trees of all sizes. Each row is a case, each column a size.
func scaleSuite(b *bench) {
	var columns columnTable
	for _, size := range b.sizes {
		columns.start(fmt.Sprint(size, " files"))
		b.scaleCases(size, columns.set)
	}
	columns.print("All sizes; the stock-git recipe in brackets")
}

func (b *bench) scaleCases(size int, report func(name string, cell any)) {
	const runs = 3
	p := b.generate(size)
	defer p.remove()
	checkpoint := ours("checkpoint")
	versusRecipe := func(name string, prepare func()) sample {
		after := func(argv []string) func() sample {
			return func() sample {
				prepare()
				return p.run(argv...)
			}
		}
		r := inTurn(runs, after(checkpoint), after(recipe))
		report(name, fmt.Sprintf("%v (%v)", r[0], r[1]))
		return r[0]
	}
	first := versusRecipe("first checkpoint", func() {
		check(os.RemoveAll(filepath.Join(p.dir, ".git", "viberevert")))
	})
	report("… its peak memory", first.megabytes())
	usual := versusRecipe("checkpoint, nothing changed", func() {})
	report("… and its peak memory", usual.megabytes())
	versusRecipe("checkpoint after git add", func() { p.edit(1); p.run("git", "add", p.files[0]) })
	p.shell("git commit -qam staged; git switch -qc side")
	p.edit(100)
	p.shell("git commit -qam side")
	versusRecipe("checkpoint after a branch switch", func() { p.run("git", "switch", "-q", "-") })

	for _, changed := range []int{1, 100, 10_000} {
		label := func(command string) string { return fmt.Sprintf("%s, %d changed", command, changed) }
		if changed > size {
			continue
		}
		versusRecipe(label("checkpoint"), func() { p.edit(changed) })
		p.run("git", "checkout", "-q", ".")
		for i, result := range p.timeSession(runs, changed) {
			report(label(sessionCommands[i]), result)
		}
	}
	for i := range 50_000 {
		p.write(fmt.Sprintf("node_modules/package%d/lib/file%d.js", i/25, i), nil)
	}
	versusRecipe("checkpoint, 1 changed, 50,000 files in node_modules", func() { p.edit(1) })
}

var sessionCommands = []string{
	"agent hook", "MCP create_checkpoint", "diff --stat", "check", "log", "pre-commit hook", "rollback",
	"rollback --apply", "undo",
}

// timeSession gives a result for each of sessionCommands.
func (p *project) timeSession(runs, changed int) []sample {
	server := p.startMCP()
	defer server.stop()
	p.run(ours("hook", "install")...)
	defer p.run(ours("hook", "uninstall")...)
	return inTurn(runs,
		func() sample {
			p.hook("pre-bash", "scale", bashCall("make"))
			p.edit(changed)
			return p.hook("pre-bash", "scale", bashCall("make"))
		},
		func() sample {
			p.edit(changed)
			defer p.run(ours("end")...)
			return server.call("create_checkpoint", "{}")
		},
		p.timing(ours("diff", "--stat")...),
		p.timing(ours("check")...),
		p.timing(ours("log")...),
		func() sample {
			p.run("git", "add", "-u")
			defer p.run("git", "reset", "-q")
			return p.run(".git/hooks/pre-commit")
		},
		p.timing(ours("rollback")...),
		p.timing(ours("rollback", "--apply")...),
		func() sample {
			defer p.run(ours("undo")...)
			return p.run(ours("undo")...)
		})
}
