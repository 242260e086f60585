package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
	"viberevert/hooks/tomlconv"
	"viberevert/rules/pack"
)

const maxFileSize = 4 << 20

// setup is everything that one agent would load.
type setup struct {
	*exam
	agent  *agents.Agent
	layers []*layer // weakest first
	hooks  []*hook
	plugin string // the text of ours
}

// layer is one settings file.
type layer struct {
	agents.Location
	file     string
	settings gjson.Result
}

// hook is one handler of one event.
type hook struct {
	layer    *layer
	event    string
	position string // group:handler, as an approval names it
	matcher  string
	handler  gjson.Result
	flaw     string // what keeps the agent from loading it
	trace    trace
}

var errNotRegular = errors.New("not a regular file")

// readHead reads a file up to one byte past maxFileSize, and never waits for a pipe.
func readHead(path string) (string, error) {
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
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	return string(data), err
}

func (e *exam) readSetup(agent *agents.Agent) *setup {
	s := &setup{exam: e, agent: agent}
	for _, location := range agent.Settings {
		for _, file := range s.locate(location) {
			l := &layer{Location: location, file: file}
			if err := s.load(l); err == nil {
				s.layers = append(s.layers, l)
			} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
				s.report(file, Finding{
					ID: "settings-unreadable", Level: pack.Critical, Dimension: Resilience,
					Message: fmt.Sprintf("The file cannot be loaded (%v), so none of its hooks runs.", err), Fix: "Mend the file.",
				})
			}
		}
	}
	for _, l := range s.layers {
		s.readHooks(l)
	}
	s.readPlugin()
	return s
}

func (s *setup) locate(location agents.Location) []string {
	base := map[agents.Scope]string{agents.Project: s.repo.Root, agents.User: s.agent.UserDir()}[location.Scope]
	if !strings.Contains(location.Path, "*") {
		return []string{filepath.Join(base, location.Path)}
	}
	files, _ := fs.Glob(os.DirFS(base), location.Path) // the pattern is ours
	for i := range files {
		files[i] = filepath.Join(base, files[i])
	}
	return files
}

func (s *setup) load(l *layer) error {
	text, err := readHead(l.file)
	if err != nil {
		return err
	}
	if len(text) > maxFileSize {
		return errors.New("larger than 4 MiB")
	}
	if strings.HasSuffix(l.file, ".toml") {
		text, err = tomlconv.ToJSON(text)
		l.settings = gjson.Parse(text)
		return err
	}
	doc, err := jsonc.Parse(text)
	if err != nil {
		return err
	}
	l.settings = gjson.Parse(doc.Get(nil))
	if !doc.Standard() && !s.agent.AllowsComments {
		s.report(l.file, Finding{
			ID: "settings-not-json", Level: pack.High, Dimension: Resilience,
			Message: "The file has comments or trailing commas. The agent expects plain JSON, and may ignore all of it.", Fix: "Remove them.",
		})
	}
	return nil
}

func (s *setup) readHooks(l *layer) {
	l.settings.Get("hooks").ForEach(func(event, entries gjson.Result) bool {
		if "hooks."+event.String() != s.agent.ApprovalKey && (entries.IsArray() && event.Str != "disabled" || entries.IsObject()) {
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
			h := &hook{layer: l, event: event, position: fmt.Sprintf("%d:%d", i, j), matcher: entry.Get("matcher").String(), handler: handler}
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

func (s *setup) hasGate() bool { return s.plugin != "" || slices.ContainsFunc(s.hooks, s.isGate) }

// strongest returns the layer that decides a key, or nil.
func (s *setup) strongest(key string) (*layer, gjson.Result) {
	for _, l := range slices.Backward(s.layers) {
		if value := l.settings.Get(key); value.Exists() && !l.standsAlone() {
			return l, value
		}
	}
	return nil, gjson.Result{}
}

// standsAlone reports whether this is one of a folder of hook files, whose settings apply only to itself.
func (l *layer) standsAlone() bool { return strings.Contains(l.Path, "*") }

func (s *setup) report(file string, f Finding) {
	f.Agent, f.File = s.agent.Name, file
	s.add(f)
}

func (s *setup) reportHook(h *hook, f Finding) {
	f.Events = []string{h.event}
	s.report(h.layer.file, f)
}
