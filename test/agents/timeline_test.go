package agents

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// listed returns the strings at a path in a command's JSON.
func (p *project) listed(command, path string) (values []string) {
	p.Helper()
	for _, value := range gjson.Get(p.viberevert(0, command, "--json").content, path).Array() {
		values = append(values, value.String())
	}
	return values
}

// wantTurns wants a single session, whose turns are these prompts.
func (p *project) wantTurns(prompts ...string) {
	p.Helper()
	if tasks := p.listed("sessions", "#.task"); len(tasks) != 1 {
		p.Errorf("there are sessions for %q, want one", tasks)
	}
	if turns := p.listed("log", "turns.#.prompt"); !slices.Equal(turns, prompts) {
		p.Errorf("the turns are %q, want %q", turns, prompts)
	}
}

// wantSteps wants each of these commands once among the steps.
func (p *project) wantSteps(commands ...string) {
	p.Helper()
	steps := slices.DeleteFunc(p.listed("log", "steps.#.command"), func(step string) bool {
		return !slices.Contains(commands, step)
	})
	if !slices.Equal(slices.Sorted(slices.Values(steps)), slices.Sorted(slices.Values(commands))) {
		p.Errorf("the steps have %q, want %q", steps, commands)
	}
}

func (p *project) sessionFor(task string) string {
	p.Helper()
	ids := p.listed("sessions", fmt.Sprintf("#(task==%q)#.id", task))
	if len(ids) != 1 {
		p.Fatalf("the sessions for %q are %q, want one", task, ids)
	}
	return ids[0]
}
