package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
	"viberevert/hooks/tomlconv"
)

// serverPieces tell an agent how to start our MCP server.
func (r *request) serverPieces(agent *agents.Agent, w wiring) ([]piece, error) {
	file := w.serverFiles[len(w.serverFiles)-1]
	if present := r.present(w.serverFiles); len(present) > 0 {
		file = present[0]
	}
	key := jsonc.Path{agent.MCPKey, agents.ServerName}
	entry := strings.Replace(agent.MCPEntry, `"viberevert"`, quote(w.server), 1)
	pieces := []piece{jsonPiece(keyMerge, file, key, entry)}
	if agent.MCPEntry == "" {
		table := "command = " + quote(w.server) + "\nargs = [\"mcp\", \"serve\"]\n"
		if !r.forUser() {
			return r.fencedServer(file, key, table)
		}
		pieces = []piece{jsonPiece(tableMerge, file, key, table)}
	}
	if r.forUser() && r.isUsersOwn(pieces[0]) {
		r.noteOwnServer(file)
		return nil, nil
	}
	if agent.MCPSchema != "" {
		pieces = slices.Insert(pieces, 0, jsonPiece(keyDefault, file, jsonc.Path{"$schema"}, quote(agent.MCPSchema)))
	}
	return pieces, nil
}

// isUsersOwn reports whether the user has added a server with our name, but with an entry that differs from ours.
func (r *request) isUsersOwn(server piece) bool {
	f, found, err := r.inspect(server.op)
	if err != nil || found == "" || slices.ContainsFunc(r.known, server.samePiece) {
		return false
	}
	_, ours, err := server.render(f.text())
	return err != nil || ours.fingerprint() != found
}

func (r *request) noteOwnServer(file string) {
	r.notes = append(r.notes, r.displayPath(r.pathOf(file))+" has its own viberevert server, which stays as it is.")
}

// fencedServer puts the server's table between fences. That suits a project's TOML file, which the agent
// itself never rewrites.
func (r *request) fencedServer(file string, key jsonc.Path, table string) ([]piece, error) {
	name := strings.Join(key, ".")
	server := blockPiece(file, "viberevert-mcp-server", "["+name+"]\n"+table, atEnd)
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
	if found == "" && gjson.Get(settings, name).Exists() {
		r.noteOwnServer(file)
		return nil, nil
	}
	return []piece{server}, nil
}
