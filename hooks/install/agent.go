package install

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
	"viberevert/hooks/tomlconv"
)

const (
	gateTimeout = 60 * time.Second
	tomlServer  = "[mcp_servers." + agents.ServerName + "]\ncommand = \"viberevert\"\nargs = [\"mcp\", \"serve\"]\n"
)

func agentAdapter(agent *agents.Agent) Adapter {
	return Adapter{
		Key: agent.Key, Flag: agent.Key, Name: agent.Name, Summary: "gates and MCP server",
		targets: append([]string{agent.HooksFile}, agent.MCPFiles...),
		describe: func(r *request) ([]piece, error) {
			if r.OnlyDetected && !r.recorded && !agent.UsedIn(r.repo.Root) {
				return nil, skip("no " + agent.Markers[0] + "/ here; --" + agent.Key + " installs it anyway")
			}
			r.notes = append(r.notes, agent.Trust)
			server, err := r.serverPieces(agent)
			return append(hookPieces(agent), server...), err
		},
	}
}

// hookPieces has one piece for each event that the gate listens to.
func hookPieces(agent *agents.Agent) []piece {
	if agent.Plugin != "" {
		return []piece{filePiece(agent.HooksFile, agent.Plugin)}
	}
	var pieces []piece
	if agent.Versioned {
		pieces = append(pieces, jsonPiece(keyDefault, agent.HooksFile, jsonc.Path{"version"}, "1"))
	}
	for _, wire := range agent.Wiring {
		event := jsonPiece(hookMerge, agent.HooksFile, jsonc.Path{"hooks", wire.Event})
		i := slices.IndexFunc(pieces, func(p piece) bool { return p.samePiece(event.op) })
		if i < 0 {
			i, pieces = len(pieces), append(pieces, event)
		}
		pieces[i].content = append(pieces[i].content, hookEntry(agent, wire))
	}
	return pieces
}

// hookEntry is the JSON that calls the gate at one event.
func hookEntry(agent *agents.Agent, wire agents.Wire) string {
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
		fmt.Sprintf("%q:%q", agent.CommandKey, agent.Command(wire.Gate)),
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

func (r *request) serverFile(agent *agents.Agent) string {
	if i := slices.IndexFunc(agent.MCPFiles, func(file string) bool { return exists(r.inTree(file)) }); i >= 0 {
		return agent.MCPFiles[i]
	}
	return agent.MCPFiles[len(agent.MCPFiles)-1]
}

func (r *request) serverPieces(agent *agents.Agent) ([]piece, error) {
	file := r.serverFile(agent)
	if agent.MCPEntry != "" {
		var pieces []piece
		if agent.MCPSchema != "" {
			pieces = append(pieces, jsonPiece(keyDefault, file, jsonc.Path{"$schema"}, strconv.Quote(agent.MCPSchema)))
		}
		server := jsonPiece(keyMerge, file, jsonc.Path{agent.MCPKey, agents.ServerName}, agent.MCPEntry)
		return append(pieces, server), nil
	}
	server := blockPiece(file, "viberevert-mcp-server", tomlServer, atEnd)
	server.verify = func(text string) error {
		_, err := tomlconv.ToJSON(text)
		return err
	}
	f, found, err := r.inspect(server.op)
	if err != nil {
		return nil, err
	}
	settings, err := tomlconv.ToJSON(f.text())
	if err != nil {
		return nil, server.asRefusal(err)
	}
	if found == "" && gjson.Get(settings, "mcp_servers."+agents.ServerName).Exists() {
		r.notes = append(r.notes, file+" has its own viberevert server, which stays as it is.")
		return nil, nil
	}
	return []piece{server}, nil
}
