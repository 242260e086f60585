package main

import (
	"fmt"
	"path/filepath"
)

func checkSuite(b *bench) {
	gitleaks := filepath.Join(b.tools, "bin", "gitleaks")
	table("The staged check", "Staged change", "check --staged", "gitleaks git --staged", "Theirs / ours")
	for _, c := range []struct {
		name        string
		files, size int
	}{{"30 KB in 10 files", 10, 3 << 10}, {"5 MB in 500 files", 500, 10 << 10}} {
		p := b.generate(1000)
		for i := range c.files {
			p.write(fmt.Sprintf("new/file%d.%s", i, []string{"go", "ts", "py", "c"}[i%4]), p.code(c.size))
		}
		p.run("git", "add", "-A")
		r := inTurn(b.runs, p.timing(ours("check", "--staged")...),
			p.timing(gitleaks, "git", "--staged", "--no-banner"))
		row(c.name, r[0], r[1], ratio(r[1], r[0]))
		p.remove()
	}
}
