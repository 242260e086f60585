package test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// forbidden is blocked by the desk's config, and harmless if it runs.
const forbidden = "touch forbidden"

func (d *desk) agentEvent(args ...string) (complaint string, passed bool) {
	_, complaint, err := d.try(append([]string{hookEvent}, args...)...)
	return complaint, err == nil
}

// blockID wants a command blocked, and returns the id that the block prints.
func (d *desk) blockID(command string) string {
	d.Helper()
	complaint, passed := d.agentEvent("announce", command)
	id := regexp.MustCompile(`git viberevert allow ([0-9a-f]{8})\n`).FindStringSubmatch(complaint)
	if passed || id == nil {
		d.Fatalf("%q gave %q, want a block with an id", command, complaint)
	}
	return id[1]
}

func (d *desk) wantAllow(id, output string, status int) {
	d.Helper()
	screen := d.onTerminal("allow", id)
	screen.expect(output)
	screen.wantExit(status)
}

func TestAllowLetsOneCallThroughOnce(t *testing.T) {
	d := newDesk(t)
	d.agentEvent("prompt", "work")
	id := d.blockID(forbidden)
	for _, listing := range []string{d.viberevert("allow"), d.viberevert("log")} {
		if !strings.Contains(listing, id) {
			t.Errorf("%s is missing from %q", id, listing)
		}
	}
	d.wantAllow("00000000", "no blocked call has the id", 1)
	d.wantAllow(strings.ToUpper(id), forbidden+`(?s:.*)Allowed once`, 0)

	d.blockID(forbidden + " other")
	if _, _, err := d.try("AGENT=two", hookEvent, "bash", forbidden); err == nil {
		t.Error("another conversation used the consent")
	}
	if complaint, passed := d.agentEvent("bash", forbidden); !passed || !d.has("forbidden") {
		t.Fatalf("the allowed call gave %q", complaint)
	}
	d.wantAllow(id, "has been let through once", 1)
	d.blockID(forbidden)

	d.viberevert("rollback", "--apply")
	if d.has("forbidden") {
		t.Error("the allowed call was not recorded as a step")
	}
}

func TestAnAgentCannotAllowItsOwnCall(t *testing.T) {
	d := newDesk(t)
	d.agentEvent("prompt", "work")
	id := d.blockID(forbidden)
	consent := filepath.Join(d.home, ".local/state/viberevert/blocked-calls", id+".allowed")

	// The gate stops the plain routes.
	for _, command := range []string{
		"git viberevert allow " + id, "script -qc 'git viberevert allow " + id + "' /dev/null", "touch " + consent,
	} {
		d.blockID(command)
	}
	_, complaint, err := d.try("git-viberevert", "allow", id)
	if err == nil || !strings.Contains(complaint, "terminal") {
		t.Errorf("without a terminal: %q, %v", complaint, err)
	}

	// A program whose insides the gate cannot see may open a terminal, or write the file itself.
	d.agentEvent("announce", "python3 helper.py")
	d.wantAllow(id, "still running", 1)
	d.check(os.WriteFile(consent, nil, 0o600))
	d.agentEvent("ran", "python3 helper.py")
	d.blockID(forbidden)
	d.agentEvent("stop")
	d.blockID(forbidden)
}

func TestACommandInTheBackgroundCannotAllowACall(t *testing.T) {
	d := newDesk(t)
	d.agentEvent("prompt", "work")
	id := d.blockID(forbidden)
	d.agentEvent("bash", "touch server &")
	d.agentEvent("stop")

	// The turn is over, but the process that it left may be what writes the consent.
	d.check(os.WriteFile(filepath.Join(d.home, ".local/state/viberevert/blocked-calls", id+".allowed"), nil, 0o600))
	d.blockID(forbidden)
}
