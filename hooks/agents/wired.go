package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/jsonc"
)

// Share says which part of the work another hook of ours does, where an agent runs two for one event. Both
// hooks still block.
type Share struct {
	RecordedElsewhere bool
	AskedElsewhere    bool
}

// Share finds out from the installed hooks whether another of ours gets the same event.
func (p Payload) Share(root string) Share {
	if p.Agent.shareOf == nil {
		return Share{}
	}
	return p.Agent.shareOf(p, root)
}

// SilentCallsRun reports whether the end of every shell call reaches us. If so, a call whose end has not been
// reported is still running.
func (a *Agent) SilentCallsRun(root string) bool {
	return a.silentCallsRun != nil && a.silentCallsRun(a, root)
}

// gatePosition finds the hook in a file that calls the gate at one of the agent's events, for the tool if one
// is given. It returns GROUP:HANDLER, or "".
func (a *Agent) gatePosition(file, event, tool string) string {
	settings := readSettings(file)
	for _, off := range a.OffSwitches {
		if fmt.Sprint(settings[off.Key]) == off.Value {
			return ""
		}
	}
	if a.Versioned && !settings.has("version") {
		return ""
	}
	for i, entry := range settings.child("hooks").children(event) {
		if selected, _ := a.Selects(entry.text("matcher"), tool); !selected && tool != "" {
			continue
		}
		handlers := []object{entry}
		if a.Grouped {
			handlers = entry.children("hooks")
		}
		for j, handler := range handlers {
			if strings.Contains(handler.text(a.CommandKey), GateProgram+" ") {
				return fmt.Sprintf("%d:%d", i, j)
			}
		}
	}
	return ""
}

// hooksFiles lists the files that the installer writes, for a project and for the user.
func (a *Agent) hooksFiles(root string) []string {
	return []string{filepath.Join(root, a.HooksFile), a.UserHooksPath()}
}

func (a *Agent) callsGate(root, event, tool string) bool {
	calls := func(file string) bool { return a.gatePosition(file, event, tool) != "" }
	return slices.ContainsFunc(a.hooksFiles(root), calls)
}

// readSettings gives nothing for a file that the agent could not load either.
func readSettings(path string) (settings object) {
	doc, err := jsonc.Parse(readFile(path))
	if err != nil || json.Unmarshal([]byte(doc.Get(nil)), &settings) != nil {
		return nil
	}
	return settings
}

func readFile(path string) string {
	data, _ := os.ReadFile(path) // a file that cannot be read wires nothing
	return string(data)
}

// hasOwnHookFor reports whether the agent's own file has a hook for the event
// that has just come through Claude Code's settings.
func (a *Agent) hasOwnHookFor(root string, event Event, tool string) bool {
	switch {
	case event.Guards(), event == PreRead:
		event = PreTool
	case event == PostEdit:
		event = PostTool
	}
	for _, wire := range a.Wiring {
		if wire.Gate == event {
			return a.callsGate(root, wire.Event, tool)
		}
	}
	return false
}
