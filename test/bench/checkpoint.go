package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// rollback is a contender that times the rollback of a session which edited some files.
func (p *project) rollback(edited int) func() sample {
	return func() sample {
		p.run(ours("start")...)
		p.edit(edited)
		p.run(ours("end")...)
		return p.run(ours("rollback", "--apply")...)
	}
}

func checkpointSuite(b *bench) {
	const edited = 20
	table(fmt.Sprintf("Checkpoint and rollback without a monitor, %d files edited", edited),
		"Tree", "checkpoint", "Stock-git recipe", "rollback --apply", "Peak memory")
	compare := func(name string, p *project) {
		defer p.remove()
		first := p.run(ours("checkpoint")...)
		r := inTurn(b.runs, p.edited(edited, ours("checkpoint")...), p.edited(edited, recipe...))
		p.run("git", "checkout", "-q", ".")
		back := inTurn(b.runs, p.rollback(edited))[0]
		peak := sample{memory: max(first.memory, r[0].memory, back.memory)}
		row(name, r[0], r[1], back, peak.megabytes())
	}
	for _, count := range []int{100, 10_000, 80_000} {
		compare(fmt.Sprint(count, " files"), b.generate(count))
	}
	if b.tree != "" {
		p := b.adopt(b.tree)
		compare(fmt.Sprintf("%s, %d files", filepath.Base(b.tree), len(p.files)), p)
	}
	largeFile(b)
}

func largeFile(b *bench) {
	p := b.generate(100)
	defer p.remove()
	file := must(os.Create(filepath.Join(p.dir, "large.bin")))
	must(io.CopyN(file, rand.Reader, 1<<30))
	check(file.Sync(), file.Close())
	table("An untracked file of 1 GB", "Command", "Time", "Peak memory")
	report := func(name string, result sample) { row(name, result, result.megabytes()) }
	report("first checkpoint", p.run(ours("checkpoint")...))
	report("next checkpoint", p.run(ours("checkpoint")...))
	p.run(ours("run", "rm", "large.bin")...)
	report("rollback --apply, after its deletion", p.run(ours("rollback", "--apply")...))
}
