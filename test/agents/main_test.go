// Package agents drives real coding agents against a scripted model, with our hooks installed.
// `make test-agents` installs the agents and runs it.
package agents

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The script `confine` lays these out.
const (
	scratch  = "/srv"
	toolPath = "/srv/path"
	builtBin = "/srv/checkout/bin"
	packages = "/srv/checkout/.tools/agents/node_modules"
)

var (
	wanted   = flag.Bool("agents", false, "run the real agents")
	confined = flag.Bool("confined", false, "set by the script confine")
	verbose  = flag.Bool("show", false, "log each request to the model and each hook's payload")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *wanted && !*confined {
		os.Exit(runConfined())
	}
	m.Run()
}

// runConfined starts this program again, through the script `confine`.
func runConfined() int {
	// go test's log of opened files is in /tmp, which the script covers.
	args := slices.DeleteFunc(slices.Clone(os.Args), func(arg string) bool {
		return strings.HasPrefix(arg, "-test.testlogfile")
	})
	inner := exec.Command("./confine", args...)
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	if err := inner.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "confine:", err)
		return 1
	}
	return 0
}

// checkConfinement looks at the facts, so that no flag can start an agent on the open machine.
func checkConfinement() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, device := range interfaces {
		// A new namespace also has the kernel's tunnel devices, which are down.
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network has %s", device.Name)
		}
	}
	if !slices.Equal(os.Environ(), []string{"PATH=" + toolPath}) {
		return errors.New("the environment is not empty")
	}
	if os.Getppid() != 1 {
		return errors.New("the machine's processes are in sight")
	}
	return nil
}

func TestOnlyConfinementPasses(t *testing.T) {
	if err := checkConfinement(); (err == nil) != *confined {
		t.Errorf("confined is %v, and the check says: %v", *confined, err)
	}
}

// forEachAgent runs a conversation with each of these agents, or else with all, in a project of its own.
func forEachAgent(t *testing.T, converse func(*project), agents ...agent) {
	if !*wanted {
		t.Skip("the real agents run in `make test-agents`")
	}
	if err := checkConfinement(); err != nil {
		t.Fatal("no agent may run here:", err)
	}
	t.Parallel()
	if len(agents) == 0 {
		agents = []agent{claude(), codex(), gemini(), copilot(), opencode()}
	}
	for _, agent := range agents {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			converse(newProject(t, agent))
		})
	}
}
