package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/rules/policy"
)

// MainProgram is the one that serves MCP and records.
const MainProgram = "git-viberevert"

// programsKey is where a user's record keeps the folder in which its hooks look.
const programsKey = "programs"

// userKey names a record. A user with several profiles of an agent has one for each.
func userKey(agent *agents.Agent) string { return agent.Key + " " + agent.UserDir() }

// UserAdapters wire the agents for every project of the user. They go with an Engine that has no Repo.
func UserAdapters() (list []Adapter) {
	for _, agent := range agents.All() {
		list = append(list, userAdapter(agent))
	}
	return list
}

func userAdapter(agent *agents.Agent) Adapter {
	return Adapter{
		Key: userKey(agent), Flag: agent.Key, Name: agent.Name, Summary: agentSummary, private: true,
		describe: func(r *request) ([]piece, error) {
			if r.OnlyDetected && !r.recorded && !agent.OnMachine() {
				return nil, skip("not found on this machine; --user --" + agent.Key + " installs it anyway")
			}
			programs, err := ProgramsFolder()
			if err != nil {
				return nil, err
			}
			r.meta[programsKey] = programs
			r.notes = append(r.notes, agent.UserTrust)
			return r.agentPieces(agent, wiring{
				hooksFile: agent.UserHooksPath(), serverFiles: agent.UserMCPPaths(),
				programs: programs, server: filepath.Join(programs, MainProgram),
			})
		},
	}
}

// UserRemovals lists what `uninstall --user` takes out for an agent: each profile that is
// recorded, wherever the variables point today, and the present one.
func UserRemovals(present Adapter) []Adapter {
	list := []Adapter{present}
	reg, err := (&plan{}).readRegistry(true)
	if err != nil {
		return list // uninstalling the present one reports the damage
	}
	for _, key := range slices.Sorted(maps.Keys(reg.Records)) {
		if key != present.Key && strings.HasPrefix(key, present.Flag+" ") {
			other := present
			other.Key = key
			list = append(list, other)
		}
	}
	return list
}

// unrecordedOps finds an adapter's pieces in the user's files, for when the state folder has been lost.
func (p *plan) unrecordedOps(adapter Adapter) (ops []op) {
	pieces, err := adapter.describe(&request{plan: &plan{}, recorded: true, meta: map[string]string{}})
	if err != nil {
		return nil // a file that does not parse shows no piece of ours
	}
	for _, wanted := range pieces {
		f, found, err := p.inspect(wanted.op)
		if err != nil || found == "" || wanted.Kind == keyDefault {
			continue
		}
		if wanted.Kind == writeNew && !strings.Contains(f.text(), fileSignature) {
			continue
		}
		wanted.setFingerprint(found)
		ops = append(ops, wanted.op)
	}
	return ops
}

// UserPrograms returns the folder in which the user's hooks for an agent look, or "" if none are recorded.
func UserPrograms(agent *agents.Agent) string {
	reg, err := (&plan{}).readRegistry(true)
	if err != nil || reg.Records[userKey(agent)] == nil {
		return ""
	}
	return reg.Records[userKey(agent)].Meta[programsKey]
}

// HasUserRecords reports whether any agent is still wired at user level.
func HasUserRecords() bool { return exists((&plan{}).registryPath(true)) }

// ProgramsFolder is where this program and its gate are. A folder on PATH that leads to them
// comes first, since a package manager keeps that name across upgrades.
func ProgramsFolder() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	self = policy.Resolve(self)
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder) || policy.Resolve(filepath.Join(folder, MainProgram)) != self
	})
	for _, folder := range append(folders, filepath.Dir(self)) {
		if _, err := exec.LookPath(filepath.Join(folder, agents.GateProgram)); err != nil {
			continue
		}
		if strings.ContainsAny(folder, ":\n") {
			return "", fmt.Errorf("%q cannot be on a PATH; install the programs in another folder", folder)
		}
		return filepath.Clean(folder), nil
	}
	return "", errors.New(agents.GateProgram + " is not beside " + self + "; install both programs in one folder")
}

// listUserHooks tells the gate where the user's hooks really are. Its rules know only the usual
// places, and a variable or a link may lead elsewhere.
func (p *plan) listUserHooks(reg *registry) error {
	var lines []string
	for _, agent := range agents.All() {
		for key := range reg.Records {
			folder, isThisAgent := strings.CutPrefix(key, agent.Key+" ")
			if !isThisAgent {
				continue
			}
			for _, name := range agent.GuardedUserFiles() {
				lines = append(lines, policy.Resolve(filepath.Join(folder, name))+"\n")
			}
		}
	}
	if lines == nil {
		return p.write(policy.UserHooksList(), nil)
	}
	// The state folder holds this list and the record, so it needs guarding too.
	lines = append(lines, policy.Resolve(p.stateDir())+"\n")
	slices.Sort(lines)
	text := strings.Join(slices.Compact(lines), "")
	return p.write(policy.UserHooksList(), &file{Data: []byte(text), Mode: privateMode})
}
