package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/creack/pty"
)

func interfacesSuite(b *bench) {
	p := b.generate(10_000)
	defer p.remove()
	server := p.startMCP()
	defer server.stop()
	table("MCP beside the command line, in a tree of 10,000 files with 20 edited", "Tool", "Call",
		"Command", "Its time")
	for _, c := range []struct {
		tool, arguments string
		command         []string
	}{
		{"create_checkpoint", "{}", []string{"checkpoint"}},
		{"check_repo", `{"since":"HEAD"}`, []string{"check", "--since", "HEAD", "--json"}},
		{"explain_diff", "{}", []string{"report", "--markdown"}},
	} {
		r := inTurn(b.runs, func() sample { p.edit(20); return server.call(c.tool, c.arguments) },
			p.edited(20, ours(c.command...)...))
		row(c.tool, r[0], strings.Join(c.command, " "), r[1])
	}

	check(os.WriteFile(filepath.Join(os.Getenv("HOME"), ".bashrc"), []byte("PS1='"+prompt+"'\n"), 0o644))
	plain, guarded := p.startTerminal("bash", "-i"), p.startTerminal(ours("shell", "--pty")...)
	defer plain.stop()
	defer guarded.stop()
	table("A line at the prompt, until the next prompt", "Line", "Bash", "shell --pty", "Added")
	for _, line := range []string{"pwd", "ls | wc -l", "touch file"} {
		r := inTurn(3*b.runs, func() sample { return plain.enter(line) }, func() sample { return guarded.enter(line) })
		row("`"+strings.ReplaceAll(line, "|", `\|`)+"`", r[0], r[1], sample{took: r[1].took - r[0].took})
	}
}

// peer is a running program that we talk to.
type peer struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

func (p peer) stop() {
	_ = p.in.Close()
	_ = p.process.Wait() // a shell whose terminal went away does not end with zero
}

func (p *project) startMCP() peer {
	process := p.command(ours("mcp", "serve")...)
	server := peer{process: process, in: must(process.StdinPipe()), out: bufio.NewReader(must(process.StdoutPipe()))}
	check(process.Start())
	server.request("initialize",
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(fmt.Fprintln(server.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	return server
}

func (p peer) request(method, parameters string) {
	must(fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, parameters))
	reply := must(p.out.ReadBytes('\n'))
	if !bytes.Contains(reply, []byte(`"result"`)) || bytes.Contains(reply, []byte(`"isError":true`)) {
		panic(string(reply))
	}
}

func (p peer) call(tool, arguments string) sample {
	return timed(func() { p.request("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments)) })
}

const prompt = "ready%"

func (p *project) startTerminal(argv ...string) peer {
	process := p.command(argv...)
	terminal := must(pty.Start(process))
	shell := peer{process: process, in: terminal, out: bufio.NewReader(terminal)}
	shell.awaitPrompt()
	return shell
}

func (p peer) awaitPrompt() {
	for !strings.HasSuffix(must(p.out.ReadString(prompt[len(prompt)-1])), prompt) {
		continue
	}
}

func (p peer) enter(line string) sample {
	return timed(func() {
		must(fmt.Fprintln(p.in, line))
		p.awaitPrompt()
	})
}
