package main

import (
	"fmt"
	"path/filepath"
)

const userConfig = `version: 1
commands:
  guard: [terraform destroy, php artisan migrate:fresh]
  require_confirm: [prisma migrate deploy]
overrides:
  core/destructive-rm: ask
custom:
  - id: local/no-todo
    event: post-edit
    match: {path: "src/**", added: TODO}
    verdict: warn
    message: New TODO under src.
`

func gateSuite(b *bench) {
	p := b.generate(100)
	defer p.remove()
	p.write(".viberevert.yml", []byte(userConfig))
	peer := filepath.Join(b.tools, "npm", "node_modules", ".bin", "cc-safety-net")
	table("The gate, with a user config, in a tree of 100 files", "Command", "viberevert-gate", "cc-safety-net",
		"Theirs / ours")
	for _, c := range []struct{ name, command string }{
		{"read-only: `git status`", "git status"},
		{"read-only: a pipeline", "grep -rn TODO src | sort | head -20 && git log --oneline -5"},
		{"writing, so with a checkpoint: `make`", "make"},
	} {
		payload := fmt.Sprintf(`{"session_id":"gate","cwd":%q,%s}`, p.dir, bashCall(c.command))
		r := inTurn(3*b.runs,
			func() sample { p.edit(1); return p.feed(payload, "viberevert-gate", "pre-bash") },
			func() sample { return p.feed(payload, peer, "hook", "--claude-code") })
		row(c.name, r[0], r[1], ratio(r[1], r[0]))
	}
}
