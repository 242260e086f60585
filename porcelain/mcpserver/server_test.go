package mcpserver

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"viberevert/plumbing/workspace"
)

func TestOnlyToolsThatReadTimeOut(t *testing.T) {
	s := &server{root: t.TempDir(), timeout: time.Nanosecond}
	t.Setenv("HOME", t.TempDir())
	if output, err := exec.Command("git", "init", s.root).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	for _, slow := range tools("test", nil) {
		release := make(chan struct{})
		slow.run = func(*workspace.Workspace, input) (object, error) {
			<-release
			return nil, nil
		}
		slow.required = ""
		want := ""
		readers := []string{
			"explain_diff", "classify_risk", "list_risky_files", "get_policy", "file_history", "blame_file",
		}
		if slices.Contains(readers, slow.name) {
			want = "MCP_TOOL_TIMEOUT"
			defer close(release)
		} else {
			close(release)
		}
		if got := s.answer(slow, nil).Error; got.Code != want {
			t.Errorf("%s: got %+v, want %q", slow.name, got, want)
		}
	}
}
