package install

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"viberevert/git"
	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
	"viberevert/rules/bom"
)

type failer interface{ Fatal(...any) }

func must(t failer, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func engineWith(t failer, root string, files map[string]string) Engine {
	gitDir := filepath.Join(root, ".git")
	must(t, os.MkdirAll(gitDir, 0o755))
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o750))
	}
	return Engine{
		Repo:    &git.Repo{Root: root, GitDir: gitDir, CommonDir: gitDir, HooksDir: filepath.Join(gitDir, "hooks")},
		Version: "1.0.0",
	}
}

func adapterFor(key string) Adapter {
	return Adapters()[slices.IndexFunc(Adapters(), func(a Adapter) bool { return a.Key == key })]
}

// tree lists every file and folder outside our own state, with its mode and text.
func tree(t failer, e Engine) map[string]string {
	found := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(e.Repo.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		must(t, err)
		if !strings.HasPrefix(name, ".git/viberevert") {
			info, err := entry.Info()
			must(t, err)
			data, _ := os.ReadFile(filepath.Join(e.Repo.Root, name))
			found[name] = fmt.Sprint(info.Mode(), string(data))
		}
		return nil
	}))
	return found
}

// drawObject draws a settings file in a random layout, with some of the keys that we write under.
func drawObject(t *rapid.T, keys []string) string {
	gap := func() string {
		return rapid.SampledFrom([]string{"", "", " ", "\n", "\n  ", "\n\t", "\n\n    ", " // note\n", "/* note */"}).
			Draw(t, "gap")
	}
	list := func(items []string) string {
		if len(items) > 0 && rapid.Bool().Draw(t, "trailing comma") {
			return strings.Join(items, ",") + "," + gap()
		}
		return strings.Join(items, ",") + gap()
	}
	var members []string
	for _, key := range rapid.SliceOfDistinct(rapid.SampledFrom(keys), rapid.ID).Draw(t, "keys") {
		value := `"text with } and //"`
		switch key {
		case "hooks":
			value = drawObject(t, []string{"PreToolUse", "preToolUse", "BeforeTool", "Stop", "Other"})
		case "mcpServers":
			value = drawObject(t, []string{"a", "b"})
		case "version":
			value = "1"
		case "PreToolUse", "preToolUse", "BeforeTool", "Stop":
			value = "[" + list(slices.Repeat([]string{gap() + `{"command": "own"}`},
				rapid.IntRange(0, 2).Draw(t, "entries"))) + "]"
		}
		members = append(members, fmt.Sprintf("%s%q:%s%s%s", gap(), key, gap(), value, gap()))
	}
	return "{" + list(members) + "}"
}

func drawText(t *rapid.T, target string) string {
	samples := map[string][]string{
		".toml": {"", "model = \"x\"", "# note\n[mcp_servers.other]\ncommand = \"x\"\n\n"},
		".yml": {
			"", "# note", "---\ncolors: false\n", "pre-commit:", "pre-commit:\n    jobs:\n    - run: x\n",
			"pre-commit:\n commands:\npre-push:\n commands: {}",
		},
		"": {"", "npm test", "#!/bin/sh", "#!/bin/sh\nnpm test\n\n", "echo a; exit 0\n", "exec npm test"},
	}[filepath.Ext(target)]
	if samples == nil {
		object := drawObject(t, []string{"hooks", "mcpServers", "version", "model"})
		samples = []string{object, object + "\n", "// note\n" + object + " // note", "", "\n"}
	}
	text := rapid.SampledFrom(samples).Draw(t, "text")
	if rapid.Bool().Draw(t, "CRLF") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return rapid.SampledFrom([]string{"", "", "\ufeff"}).Draw(t, "mark") + text
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(r *rapid.T) {
		adapter := adapterFor(rapid.SampledFrom(strings.Fields("claude cursor gemini codex copilot husky lefthook")).
			Draw(r, "adapter"))
		files := map[string]string{"package.json": `{"devDependencies": {"husky": "9", "lefthook": "2"}}`}
		for _, target := range adapter.targets[:2] {
			if target != "lefthook.yaml" && rapid.IntRange(0, 5).Draw(r, "present") > 0 {
				files[target] = drawText(r, target)
			}
		}
		e := engineWith(r, t.TempDir(), files)
		before := tree(r, e)
		result := e.Install(adapter, Options{})
		if result.Status != Applied {
			r.Fatalf("install: %+v", result)
		}
		for _, change := range result.Files {
			endsAllInCRLF := strings.Count(*change.After, "\n") == strings.Count(*change.After, "\r\n")
			if strings.Contains(files[change.Path], "\r\n") && !endsAllInCRLF {
				r.Fatalf("mixed line ends in %q", *change.After)
			}
			doc, err := jsonc.Parse(files[change.Path])
			wasPlainJSON := err == nil && doc.Standard() && strings.HasSuffix(change.Path, ".json")
			if wasPlainJSON && !json.Valid([]byte(bom.PlainText(*change.After))) {
				r.Fatalf("no longer plain JSON: %q", *change.After)
			}
		}
		if result := e.Install(adapter, Options{}); result.Status != Noop {
			r.Fatalf("second install: %+v", result)
		}
		if result := e.Uninstall(adapter, Options{}); result.Status != Uninstalled {
			r.Fatalf("uninstall: %+v", result)
		}
		if after := tree(r, e); !maps.Equal(before, after) {
			r.Fatalf("before %q\nafter  %q", before, after)
		}
	})
}

// killAfter leaves the disk as an install does that dies after some of its changes, inside the next one.
func killAfter(t *testing.T, e Engine, adapter Adapter, steps int) (finished bool) {
	p := &plan{repo: e.Repo}
	_, err := e.planInstall(p, adapter, Options{})
	must(t, err)
	j := journal{dir: stateDir(e.Repo)}
	changes, err := j.begin(p.effective())
	must(t, err)
	_, err = j.replay(changes[:steps])
	must(t, err)
	if steps < len(changes) {
		must(t, storeFile(temporaryName(filepath.Join(j.dir, changes[steps].Path)),
			&file{Data: []byte("half"), Mode: plainMode}))
	}
	return steps == len(changes)
}

func TestTheNextRunFinishesAKilledInstall(t *testing.T) {
	for _, adapter := range []Adapter{adapterFor("claude"), adapterFor(DirectHookKey)} {
		for steps, finished := 0, false; !finished; steps++ {
			e := engineWith(t, t.TempDir(), map[string]string{".mcp.json": "{}", ".git/hooks/pre-commit": "theirs"})
			before := tree(t, e)
			finished = killAfter(t, e, adapter, steps)
			if result := e.Install(adapter, Options{}); result.Status != Noop {
				t.Errorf("%s after %d steps: %+v", adapter.Key, steps, result)
			}
			e.Uninstall(adapter, Options{})
			if after := tree(t, e); !maps.Equal(before, after) {
				t.Errorf("%s after %d steps:\nbefore %q\nafter  %q", adapter.Key, steps, before, after)
			}
		}
	}
}

func TestRecoveryKeepsAnEditMadeAfterTheKill(t *testing.T) {
	e := engineWith(t, t.TempDir(), map[string]string{".mcp.json": "{}"})
	killAfter(t, e, adapterFor("claude"), 1)
	must(t, os.WriteFile(filepath.Join(e.Repo.Root, ".mcp.json"), []byte(`{"mine": 1}`), 0o644))
	result := e.Install(adapterFor("claude"), Options{})
	text := tree(t, e)[".mcp.json"]
	if result.Status != Applied || !strings.Contains(text, "mine") || !strings.Contains(text, agents.ServerName) {
		t.Errorf("%+v left %s", result, text)
	}
}

func TestParallelInstallsAreAllRecorded(t *testing.T) {
	e := engineWith(t, t.TempDir(), nil)
	keys := strings.Fields("claude codex copilot cursor gemini")
	var group sync.WaitGroup
	for _, key := range keys {
		group.Go(func() { e.Install(adapterFor(key), Options{}) })
	}
	group.Wait()
	if recorded, err := Recorded(e.Repo); err != nil || !slices.Equal(recorded, keys) {
		t.Errorf("recorded %v, %v", recorded, err)
	}
}
