package test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// TestADiscardAsksExactlyForTheUsersWork has the user and an agent take turns at random. A file
// is at stake from the user's edit until the next commit, whatever the agent does to it meanwhile.
func TestADiscardAsksExactlyForTheUsersWork(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d, random := newDesk(t), rand.New(rand.NewPCG(seed, 0))
			files := []string{"a", "b"}
			d.run("sh", "-c", "echo 0 | tee a >b && git add . && git commit -qm files")
			d.agentEvent("prompt", "work")
			isUsers := map[string]bool{}
			var story []string
			act := func(who, command string) {
				story = append(story, who+": "+command)
				if who == "user" {
					d.run("sh", "-c", command)
				} else if complaint, passed := d.agentEvent("bash", command); !passed {
					t.Fatalf("%s: %s", command, complaint)
				}
			}
			for step := range 14 {
				file, who := files[random.IntN(2)], []string{"user", "agent", "agent"}[random.IntN(3)]
				if random.IntN(4) == 0 {
					act(who, "git commit -q --allow-empty -am work")
					clear(isUsers)
				} else {
					act(who, fmt.Sprintf("echo %s %d >>%s", who, step, file))
					isUsers[file] = isUsers[file] || who == "user"
				}
				for _, file := range files {
					answer := d.viberevert("explain", "--command", "git restore "+file)
					if strings.HasPrefix(answer, "Verdict: ask") != isUsers[file] {
						t.Fatalf("for %s: %s\nafter\n%s", file, answer, strings.Join(story, "\n"))
					}
				}
			}
		})
	}
}
