package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
)

const maxFileSize = 4 << 20

// setup is everything that one agent would load.
type setup struct {
	*exam
	agent    *agents.Agent
	layers   []*layer // weakest first
	hooks    []*hook
	plugins  []plugin // ours
	distrust *agents.Distrust
	read     map[string]string // the cache of readState
}

// layer is one settings file.
type layer struct {
	agents.Location
	file     string
	settings gjson.Result
	dir      string // the folder in which the agent must start to load the file
	// outOfReach says that the file is at the top of the project, and is not read from this subfolder.
	outOfReach bool
	extension  *agents.Extension // the extension that the file belongs to, if any
}

// hook is one handler of one event.
type hook struct {
	layer      *layer
	event      string
	position   string // group:handler, as an approval names it
	matcher    string
	hasMatcher bool
	handler    gjson.Result
	flaw       string // what keeps the agent from loading it
	trace      trace
}

var errNotRegular = errors.New("not a regular file")

// readHead reads a file up to one byte past maxFileSize, and never waits for a pipe.
func readHead(path string) (string, error) { return readUpTo(path, maxFileSize) }

func readUpTo(path string, limit int) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errNotRegular
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	return string(data), err
}

func (s *setup) readHooks(l *layer) {
	events := l.settings.Get("hooks")
	if l.extension != nil && events.Get("hooks").IsObject() { // a manifest that holds a whole file of hooks
		events = events.Get("hooks")
	}
	if l.extension != nil && !events.IsObject() {
		return
	}
	events.ForEach(func(event, entries gjson.Result) bool {
		isHookList := entries.IsArray() && event.Str != "disabled"
		holdsHooks := isHookList || entries.IsObject()
		if "hooks."+event.String() != s.agent.ApprovalKey && holdsHooks {
			s.readEvent(l, event.String(), entries, "")
		}
		return true
	})
	for _, event := range s.agent.Events {
		if entries := l.settings.Get(event); entries.IsArray() {
			s.readEvent(l, event, entries, `the event is not inside "hooks"`)
		}
	}
}

// readEvent adds the handlers of one event. flaw is what is already known to keep them from loading.
func (s *setup) readEvent(l *layer, event string, entries gjson.Result, flaw string) {
	if !entries.IsArray() {
		flaw = "the event does not hold a list"
	}
	for i, entry := range entries.Array() {
		handlers, flaw := entry.Get("hooks"), flaw
		if !handlers.IsArray() {
			if handlers = entry; s.agent.Grouped {
				flaw = cmp.Or(flaw, `the entry has no "hooks" list`)
			}
		}
		for j, handler := range handlers.Array() {
			h := &hook{
				layer: l, event: event, position: fmt.Sprintf("%d:%d", i, j), matcher: entry.Get("matcher").String(),
				handler: handler,
			}
			h.hasMatcher = entry.Get("matcher").Exists()
			h.flaw = cmp.Or(flaw, s.handlerFlaw(h))
			h.trace = s.follow(h)
			s.hooks = append(s.hooks, h)
		}
	}
}

func (s *setup) handlerFlaw(h *hook) string {
	kind := h.handler.Get("type").String()
	switch {
	case kind == "" && s.agent.Grouped:
		return `the handler has no "type"`
	case !slices.Contains([]string{"", "command", "http", "mcp_tool", "prompt", "agent"}, kind):
		return `the handler's "type" is unknown`
	case !h.isCommand() && s.agent.CommandsOnly:
		return "the agent runs only handlers of the type command"
	case h.isCommand() && strings.TrimSpace(s.commandOf(h)) == "" && !h.handler.Get("powershell").Exists():
		return "the handler has no command"
	}
	return ""
}

func (h *hook) isCommand() bool {
	return cmp.Or(h.handler.Get("type").String(), "command") == "command"
}

func (s *setup) commandOf(h *hook) string {
	return cmp.Or(h.handler.Get(s.agent.CommandKey).String(), h.handler.Get("command").String())
}

// isGate reports whether a hook comes before a tool call, where it can stop it.
func (s *setup) isGate(h *hook) bool {
	comesBefore := slices.Contains(s.agent.BeforeTool, h.event) || slices.Contains(s.agent.BeforeShell, h.event)
	return comesBefore && h.trace.gate != agents.PreRead
}

func (s *setup) hasGate() bool { return len(s.plugins) > 0 || slices.ContainsFunc(s.hooks, s.isGate) }

// inUse reports whether the user would start the agent here. Outside a repository, any agent on the machine counts.
func (s *setup) inUse() bool {
	if s.repo == nil {
		return s.agent.OnMachine() || s.hasGate()
	}
	return s.agent.UsedIn(s.root) || s.hasGate()
}

// strongest returns the layer that decides a key, or nil.
func (s *setup) strongest(key string) (*layer, gjson.Result) {
	for _, l := range slices.Backward(s.layers) {
		if value := l.settings.Get(key); value.Exists() && !l.standsAlone() && !l.outOfReach {
			return l, value
		}
	}
	return nil, gjson.Result{}
}

// standsAlone reports whether the file's settings apply only to its own hooks, as in a folder of hook files
// or an extension.
func (l *layer) standsAlone() bool { return strings.Contains(l.Path, "*") || l.extension != nil }

func (s *setup) report(file string, f Finding) {
	f.Agent, f.File = s.agent.Name, file
	s.add(f)
}

func (s *setup) reportHook(h *hook, f Finding) {
	f.Events = []string{h.event}
	s.report(h.layer.file, f)
}
