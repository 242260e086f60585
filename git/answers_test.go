package git

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// describe asks all the questions whose answers are kept.
func describe(t *testing.T, dir string) string {
	repo, err := Discover(dir)
	if err != nil {
		return err.Error()
	}
	defer repo.SaveAnswers()
	settings, err := repo.Settings()
	branches, head, branchesErr := repo.Branches()
	files, filesErr := repo.ReadGitFiles()
	if err != nil || branchesErr != nil || filesErr != nil {
		t.Fatal(err, branchesErr, filesErr)
	}
	return fmt.Sprint(repo.Root, repo.GitDir, repo.HooksDir, repo.Prefix, settings, branches, head, files)
}

func TestKeptAnswersEqualFreshOnes(t *testing.T) {
	changes := []string{
		"git commit -q --allow-empty -m c", "git branch -f side/$N", "git branch -D side/$N", "git switch -q side/$N",
		"git switch -q --detach", "git pack-refs --all", "git rev-parse HEAD >.git/refs/heads/plain",
		"echo $N >file; git add file; git stash -q", "git stash drop -q",
		"git config core.excludesFile $N", "git config --unset core.excludesFile", "git config core.hooksPath hooks$N",
		"git config --global core.attributesFile $N", "rm $HOME/.gitconfig",
		"mkdir -p $HOME/.config/git; git config -f $HOME/.config/git/config filter.a.clean $N",
		"git config include.path ../../more", "git config -f ../more filter.b.clean $N", "rm ../more",
		"git config 'includeIf.onbranch:side/**.path' onside", "git config -f .git/onside filter.c.clean $N",
		"git config -f $HOME/target$N filter.d.clean $N; ln -sf target$N $HOME/.gitconfig",
		"git init -q sub", "rm -rf sub/.git",
	}
	for seed := range uint64(3) {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Setenv("XDG_CONFIG_HOME", "")
		t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
		root, random := filepath.Join(home, "project"), rand.New(rand.NewPCG(seed, 0))
		shell := func(line string) {
			process := exec.Command("sh", "-c", "mkdir -p project; cd project; "+line)
			process.Dir = home
			_ = process.Run() // many changes are not possible at the moment
		}
		shell(`git init -q; git config user.name a; git config user.email a@example.com
			git commit -q --allow-empty -m c; mkdir sub .git/viberevert`)
		file := filepath.Join(root, ".git/viberevert", AnswersFile)
		for range 25 {
			time.Sleep(clockLag + 5*time.Millisecond)
			describe(t, root)
			describe(t, root+"/sub")
			change := fmt.Sprintf("N=%d; ", random.IntN(2)) + changes[random.IntN(len(changes))]
			shell(change)
			got := describe(t, root+"/sub")
			if err := os.Rename(file, file+".aside"); err != nil {
				t.Fatal(err)
			}
			if want := describe(t, root+"/sub"); got != want {
				t.Fatalf("after %s\n got %s\nwant %s", change, got, want)
			}
			if err := os.Rename(file+".aside", file); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// keptProject is a repository in which answers are kept. Each line runs in it, and the questions follow.
func keptProject(t *testing.T, lines ...string) (root string) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	root = t.TempDir()
	for _, line := range append([]string{"git init -q; mkdir .git/viberevert"}, lines...) {
		process := exec.Command("sh", "-ec", line)
		process.Dir = root
		if out, err := process.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		time.Sleep(clockLag + 5*time.Millisecond) // or nothing is kept
		describe(t, root)
	}
	return root
}

func TestAFiltersPasswordIsNotKept(t *testing.T) {
	root := keptProject(t, "git config --global filter.crypt.clean 'openssl enc -k swordfish'")
	kept, _ := os.ReadFile(filepath.Join(root, ".git/viberevert", AnswersFile)) // some disks keep none
	if strings.Contains(string(kept), "swordfish") {
		t.Error("the user's own config was copied into the project")
	}
}

func TestAChangeInANewIncludeMovesTheHooks(t *testing.T) {
	root := keptProject(t, "git config include.path more", "git config -f .git/more core.hooksPath moved")
	if repo, err := Discover(root); err != nil || filepath.Base(repo.HooksDir) != "moved" {
		t.Errorf("got %+v, %v", repo, err)
	}
}
