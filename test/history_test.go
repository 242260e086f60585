package test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// Each line says who wrote it. Whatever happens to it afterwards, blame agrees.
func TestBlameKnowsEachLinesAuthor(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		name, lines := "story", []string{"the user began this story\n"}
		write := func() { m.check(os.WriteFile(m.at(name), []byte(strings.Join(lines, "")), 0o644)) }
		edit := func(author string, round int) {
			place := m.random.IntN(len(lines) + 1)
			lines = slices.Insert(lines, place, fmt.Sprintf("%s wrote this line in round %d\n", author, round))
			if from := m.random.IntN(len(lines)); m.random.IntN(2) == 0 {
				moved := lines[from]
				lines = slices.Insert(slices.Delete(lines, from, from+1), m.random.IntN(len(lines)), moved)
			}
			write()
		}
		write()
		m.git("add", name)
		m.git("commit", "-qm", "story")
		for round := 1; round <= 6; round++ {
			m.notify("turn-start")
			m.notify("before-call")
			edit(fmt.Sprint("step ", round, ":"), round)
			m.notify("turn-end")
			switch m.random.IntN(4) {
			case 0:
				edit("the user", round)
			case 1:
				m.git("commit", "-qa", "--amend", "-m", "story")
			case 2:
				m.git("mv", name, name+"x")
				name += "x"
			case 3:
				m.git("stash", "-q")
				m.notify("turn-start")
				m.notify("turn-end")
				m.git("stash", "pop", "-q", "--index")
			}
		}
		var blamed struct {
			Lines []struct {
				Text string
				Step int
			}
		}
		m.check(json.Unmarshal([]byte(m.viberevert("blame", "--json", name)), &blamed))
		if len(blamed.Lines) != len(lines) {
			m.t.Fatalf("blame has %d lines, want %d", len(blamed.Lines), len(lines))
		}
		for _, line := range blamed.Lines {
			want := 0
			_, _ = fmt.Sscanf(line.Text, "step %d:", &want) // the user's lines have none
			if line.Step != want {
				m.t.Errorf("%q is blamed on step %d", line.Text, line.Step)
			}
		}
	})
}

func TestShowKeepsSecretsAndEscapesOffATerminal(t *testing.T) {
	d := newDesk(t)
	d.env = append(d.env, "GIT_PAGER=cat")
	d.write(".gitignore", ".env\n")
	d.write(".env", "DB_PASSWORD=correct7horse\n")
	d.write("app.js", "\x1b[2Jconnect('correct7horse')\n")
	d.viberevert("checkpoint", "--name", "at 12:00")
	wanted := map[string]string{".env": `^DB_PASSWORD=\[REDACTED\]`, "app.js": `^\\x1b\[2Jconnect\('\[REDACTED\]'\)`}
	for file, want := range wanted {
		shown := d.onTerminal("show", "at 12:00:"+file)
		shown.expect(want + `\r\nSecrets are hidden`)
		shown.wantExit(0)
	}
}

func TestLogEndsWellWhenItsPagerLeaves(t *testing.T) {
	d := newDesk(t)
	d.env = append(d.env, "GIT_PAGER=head -1")
	d.viberevert("run", "sh", "-c", "seq 100000 >long")
	shown := d.onTerminal("log", "--all", "-p")
	shown.expect(`^\x1b\[1m\w{3} \d{4}`)
	shown.wantExit(0)
}
