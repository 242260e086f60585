// Command report runs `go test -json`, or the like, and prints what plain `go test` would.
// It then names each skipped test with the reason, and fails for one if CI is set.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A test that no tool could make run here says so with one of these words, and does not fail CI.
var excuses = []string{"in `make ", "only on Linux"}

// event is a line of `go test -json`.
type event struct{ Action, Package, Test, Output string }

type skip struct{ test, reason string }

func (s skip) isExcused() bool {
	return slices.ContainsFunc(excuses, func(excuse string) bool { return strings.Contains(s.reason, excuse) })
}

func main() {
	if err := run(os.Args[1:], os.Getenv("CI") != "", os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "report:", err)
		os.Exit(1)
	}
}

func run(argv []string, isCI bool, out io.Writer) error {
	tests := exec.Command(argv[0], argv[1:]...)
	tests.Stderr = os.Stderr
	events, err := tests.StdoutPipe()
	if err != nil {
		return err
	}
	if err := tests.Start(); err != nil {
		return err
	}
	skips, err := follow(events, out)
	if err != nil {
		return err
	}
	for _, s := range skips {
		fmt.Fprintf(out, "SKIPPED %s: %s\n", s.test, s.reason)
	}
	if err := tests.Wait(); err != nil {
		return errors.New("tests have failed")
	}
	if unexcused := slices.DeleteFunc(skips, skip.isExcused); isCI && len(unexcused) > 0 {
		return fmt.Errorf("in CI a skip is a failure, and %s was skipped; run `make tools` first", unexcused[0].test)
	}
	return nil
}

// follow prints the output of packages and of failed tests.
func follow(events io.Reader, out io.Writer) (skips []skip, err error) {
	running := map[string]map[string][]string{} // the lines of each test of each package
	for decoder := json.NewDecoder(events); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return nil, err
		}
		if running[e.Package] == nil {
			running[e.Package] = map[string][]string{}
		}
		tests := running[e.Package]
		switch {
		case e.Test == "":
			if e.Action == "fail" {
				printUnfinished(out, tests)
			}
			if e.Output != "PASS\n" {
				fmt.Fprint(out, e.Output)
			}
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			tests[e.Test] = append(tests[e.Test], e.Output)
		case e.Action == "fail":
			fmt.Fprint(out, strings.Join(tests[e.Test], ""))
			delete(tests, e.Test)
		case e.Action == "skip":
			skips = append(skips, skip{e.Test, reasonIn(tests[e.Test])})
			delete(tests, e.Test)
		case e.Action == "pass":
			delete(tests, e.Test)
		}
	}
	return skips, nil
}

// printUnfinished shows the tests that a panic or a time-out has cut short.
func printUnfinished(out io.Writer, tests map[string][]string) {
	for _, lines := range tests {
		fmt.Fprint(out, strings.Join(lines, ""))
	}
}

// reasonIn finds the message of Skip. It is the first that a script logs, as the script's trace follows it.
func reasonIn(lines []string) string {
	for _, line := range lines {
		if _, message, found := strings.Cut(line, ".go:"); found {
			_, message, _ = strings.Cut(message, ": ")
			return strings.TrimSpace(message)
		}
	}
	return "no reason given"
}
