package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
)

const (
	gateTimeout  = 60 * time.Second
	agentSummary = "gates and MCP server"
)

// wiring says where an agent's pieces go, and how they find the programs.
type wiring struct {
	hooksFile   string
	serverFiles []string // the first that exists is taken, or else the last
	programs    string   // the folder to look in besides PATH, if any
	server      string   // the program that serves MCP
}

func agentAdapter(agent *agents.Agent) Adapter {
	return Adapter{
		Key: agent.Key, Flag: agent.Key, Name: agent.Name, Summary: agentSummary,
		targets: append([]string{agent.HooksFile}, agent.MCPFiles...), subfolders: subfolderAdapter(agent),
		describe: func(r *request) ([]piece, error) {
			if r.OnlyDetected && !r.recorded && !agent.UsedIn(r.repo.Root) {
				return nil, skip("no " + agent.Markers[0] + "/ here; --" + agent.Key + " installs it anyway")
			}
			r.notes = append(r.notes, agent.Trust)
			shared := wiring{hooksFile: agent.HooksFile, serverFiles: agent.MCPFiles, server: "viberevert"}
			return r.agentPieces(agent, shared)
		},
	}
}

func (r *request) agentPieces(agent *agents.Agent, w wiring) ([]piece, error) {
	server, err := r.serverPieces(agent, w)
	return append(hookPieces(agent, w), server...), err
}

// hookPieces has one piece for each event that the gate listens to.
func hookPieces(agent *agents.Agent, w wiring) []piece {
	if agent.Plugin != "" {
		return []piece{filePiece(w.hooksFile, agent.PluginText(w.programs))}
	}
	var pieces []piece
	if agent.Versioned {
		pieces = append(pieces, jsonPiece(keyDefault, w.hooksFile, jsonc.Path{"version"}, "1"))
	}
	for _, wire := range agent.Wiring {
		event := jsonPiece(hookMerge, w.hooksFile, jsonc.Path{"hooks", wire.Event})
		i := slices.IndexFunc(pieces, func(p piece) bool { return p.samePiece(event.op) })
		if i < 0 {
			i, pieces = len(pieces), append(pieces, event)
		}
		pieces[i].content = append(pieces[i].content, hookEntry(agent, wire, w.programs))
	}
	return pieces
}

// quote writes a string for JSON or TOML, and keeps the shell's signs readable.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

// hookEntry is the JSON that calls the gate at one event.
func hookEntry(agent *agents.Agent, wire agents.Wire, programs string) string {
	var matcher, handler []string
	if wire.Matcher != "" {
		matcher = []string{fmt.Sprintf(`"matcher":%q`, wire.Matcher)}
	}
	if agent.Typed {
		handler = []string{`"type":"command"`}
	}
	if agent.Named {
		handler = append(handler, fmt.Sprintf(`"name":"viberevert-%s"`, wire.Gate))
	}
	timeout := gateTimeout
	leaving := wire.Gate == agents.SessionEnd || wire.Gate == agents.Interrupt
	if leaving && agent.MaxAtExit > 0 {
		timeout = agent.MaxAtExit
	}
	handler = append(handler,
		fmt.Sprintf("%q:%s", agent.CommandKey, quote(agent.Command(wire.Gate, programs))),
		fmt.Sprintf("%q:%d", agent.TimeoutKey, int(timeout/agent.TimeoutUnit)))
	if wire.Gate.Guards() && agent.FailClosed.Key != "" {
		handler = append(handler, fmt.Sprintf("%q:%s", agent.FailClosed.Key, agent.FailClosed.Value))
	}
	object := func(members []string) string { return "{" + strings.Join(members, ",") + "}" }
	if agent.Grouped {
		return object(append(matcher, `"hooks":[`+object(handler)+"]"))
	}
	return object(append(matcher, handler...))
}
