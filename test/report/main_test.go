package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReport(t *testing.T) {
	skipped := func(reason string) string {
		return `{"Action":"output","Package":"p","Test":"TestA","Output":"    a_test.go:9: ` + reason + `\n"}
			{"Action":"skip","Package":"p","Test":"TestA"}`
	}
	const (
		said   = `{"Action":"output","Package":"p","Test":"TestB","Output":"said\n"}`
		passed = `{"Action":"pass","Package":"p","Test":"TestB"} {"Action":"output","Package":"p","Output":"ok p\n"}`
	)
	for name, c := range map[string]struct {
		events, status, want string
		isCI, fails          bool
	}{
		"a pass": {events: said + passed, status: "0", want: "ok p\n", isCI: true},
		"a failure": {events: said + `{"Action":"fail","Package":"p","Test":"TestB"}`, status: "1",
			want: "said\n", fails: true},
		"a time-out": {events: said + `{"Action":"fail","Package":"p"}`, status: "1", want: "said\n", fails: true},
		"a skip":     {events: skipped("needs zsh"), status: "0", want: "SKIPPED TestA: needs zsh\n"},
		"a skip in CI": {events: skipped("needs zsh"), status: "0", want: "SKIPPED TestA: needs zsh\n",
			isCI: true, fails: true},
		"an excuse": {events: skipped("only on Linux"), status: "0",
			want: "SKIPPED TestA: only on Linux\n", isCI: true},
	} {
		t.Run(name, func(t *testing.T) {
			events := filepath.Join(t.TempDir(), "events")
			if err := os.WriteFile(events, []byte(c.events), 0o600); err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			err := run([]string{"sh", "-c", `cat "$0"; exit $1`, events, c.status}, c.isCI, &out)
			if out.String() != c.want || (err != nil) != c.fails {
				t.Errorf("got %q and the error %v, want %q", out.String(), err, c.want)
			}
		})
	}
}
