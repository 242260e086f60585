package agents

import (
	"flag"
	"os"
	"path"
	"strings"
	"testing"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

//go:generate go test -run TestPacksListTheAgentsFiles -update

var update = flag.Bool("update", false, "rewrite the packs' lists of the agents' files")

// The packs may import nothing of ours, so their lists are generated.
func TestPacksListTheAgentsFiles(t *testing.T) {
	const (
		indent = "        "
		begin  = indent + "# The agents' files, written by `go generate ./hooks/agents`.\n"
		end    = indent + "# End of the agents' files.\n"
	)
	for name, globsOf := range map[string]func(*Agent) []string{
		"core":       (*Agent).GuardedPaths,
		"risk-files": (*Agent).ProjectPaths,
	} {
		file := "../../rules/pack/packs/" + name + ".yaml"
		text, err := os.ReadFile(file)
		before, rest, _ := strings.Cut(string(text), begin)
		present, after, found := strings.Cut(rest, end)
		if !found {
			t.Fatalf("%s has no generated list: %v", file, err)
		}
		wanted := ""
		for _, agent := range All() {
			for _, glob := range globsOf(agent) {
				wanted += indent + "- '" + glob + "'\n"
			}
		}
		if *update {
			err = os.WriteFile(file, []byte(before+begin+wanted+end+after), 0o644)
		} else if present != wanted {
			t.Errorf("%s is out of date; run `go generate ./hooks/agents ./rules/pack`", file)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheGateGuardsEverySettingsFile(t *testing.T) {
	rules := policy.Policy{Config: config.Default(), Place: policy.Place{Root: "/nowhere/app", Home: "/nowhere/me"}}
	for _, agent := range All() {
		bases := map[Scope]string{Project: "/nowhere/app", User: "/nowhere/me/" + agent.UserFolder}
		for _, location := range append(agent.Settings, Location{Project, agent.HooksFile}) {
			file := path.Join(bases[location.Scope], strings.ReplaceAll(location.Path, "*", "any"))
			decision, err := rules.Edits(pack.PreEdit, []policy.Edit{{Path: file}})
			if err != nil || decision.Verdict != pack.Block {
				t.Errorf("an edit of %s: %s, %v", file, decision.Verdict, err)
			}
		}
	}
}

// An agent may try a rule on the gate, but not write its own timeline.
func TestTheGateBlocksForgedEvents(t *testing.T) {
	rules := policy.Policy{Config: config.Default(), Place: policy.Place{Root: "/nowhere"}}
	for _, event := range Events() {
		triesRules := event.Guards() || event == PreRead || event == PostEdit || event == SessionStart
		for _, program := range []string{GateProgram, "git viberevert hook"} {
			decision, err := rules.Line(program+" "+string(event), "/nowhere")
			if err != nil || (decision.Verdict == policy.Allow) != triesRules {
				t.Errorf("%s %s: %s, %v", program, event, decision.Verdict, err)
			}
		}
	}
}
