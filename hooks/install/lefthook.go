package install

import (
	"cmp"
	"errors"
	"io"
	"path"
	"path/filepath"
	"strings"

	"viberevert/rules/bom"

	"gopkg.in/yaml.v3"
)

const (
	lefthookCommand = "viberevert-check"
	checkCommand    = "viberevert check --staged"
	// The push guard is a script, since Lefthook skips a command when no file is pushed, as in a mirror push.
	lefthookGuard     = "viberevert-push-guard.sh"
	lefthookGuardFile = ".lefthook/pre-push/" + lefthookGuard
)

// LefthookConfigs lists the names that Lefthook accepts for its shared config,
// or with the variant "-local" for a clone's own.
func LefthookConfigs(variant string) []string {
	var names []string
	for _, stem := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			names = append(names, stem+variant+extension)
		}
	}
	return names
}

func lefthookAdapter() Adapter {
	return Adapter{
		Key: lefthook().key, Flag: "lefthook", Name: "Lefthook", Summary: "commit check and push guard",
		targets: append(LefthookConfigs(""), lefthookGuardFile),
		describe: func(r *request) ([]piece, error) {
			if err := r.require(lefthook()); err != nil {
				return nil, err
			}
			target, err := r.lefthookConfig()
			if err != nil {
				return nil, err
			}
			hook, _ := r.read(filepath.Join(r.repo.HooksDir, preCommit))
			if !strings.Contains(hook.text(), "lefthook") {
				r.notes = append(r.notes, "Lefthook has no pre-commit hook in this clone yet: run `lefthook install`.")
			}
			check := blockPiece(target, "viberevert-lefthook-pre-commit",
				lefthookCommand+":\n  run: "+checkCommand+"\n", underKeys(preCommit, "commands", lefthookCommand))
			check.verify = verifyLefthook
			guard, err := r.lefthookPushGuard(target)
			return append([]piece{check}, guard...), err
		},
	}
}

func (r *request) lefthookPushGuard(target string) ([]piece, error) {
	f, err := r.readTarget(target)
	if err != nil {
		return nil, err
	}
	config, err := parseLefthook(bom.PlainText(f.text()))
	if _, folder := yamlMember(config, "source_dir"); folder != nil && path.Clean(folder.Value) != ".lefthook" {
		r.notes = append(r.notes,
			"The config sets source_dir, so no push guard was added: do not use `git push --mirror` here.")
		return nil, nil
	}
	entry := blockPiece(target, "viberevert-lefthook-pre-push", lefthookGuard+":\n  runner: sh\n  use_stdin: true\n",
		underKeys(prePush, "scripts", lefthookGuard))
	entry.verify = verifyLefthook
	script := pushGuardPiece(lefthookGuardFile, "viberevert-lefthook-pre-push")
	return []piece{script, entry}, err
}

func (r *request) lefthookConfig() (string, error) {
	shared, local := r.present(LefthookConfigs("")), r.present(LefthookConfigs("-local"))
	switch {
	case len(shared) > 1:
		return "", refuse(LefthookAmbiguous, "Lefthook has several configs (%s); keep one", strings.Join(shared, ", "))
	case len(shared) == 0 && len(local) > 0:
		return "", refuse(LefthookOnlyLocal, "%s belongs to one clone; create lefthook.yml for the team", local[0])
	case len(shared) == 0:
		return "lefthook.yml", nil
	case !strings.HasPrefix(path.Ext(shared[0]), ".y"):
		return "", lefthookShape("it is not YAML")
	}
	return shared[0], nil
}

func lefthookShape(problem string) error {
	return refuse(LefthookShape, "cannot edit Lefthook's config: %s; add a pre-commit command that runs `%s` by hand",
		problem, checkCommand)
}

// underKeys puts a block that defines entry first in a hook's section, and adds the keys that are missing.
func underKeys(hook, section, entry string) locator {
	return func(text string) (spot, error) { return locateInYAML(text, []string{hook, section}, entry) }
}

// locateInYAML finds the spot for a new entry below nested keys, in the file's own indentation.
func locateInYAML(text string, keys []string, entry string) (spot, error) {
	node, err := parseLefthook(text)
	if err != nil {
		return spot{}, err
	}
	at, _ := atEnd(text)
	unit := ""
	for _, key := range keys {
		name, value := yamlMember(node, key)
		if name == nil {
			at.scaffold += at.indent + key + ":\n"
		} else if at.line = name.Line; !isBlockMapping(value) {
			return spot{}, lefthookShape(key + " is not a mapping with one key to a line")
		}
		if node = value; node != nil && len(node.Content) > 0 {
			deeper := strings.Repeat(" ", node.Content[0].Column-1)
			at.indent, unit = deeper, strings.TrimPrefix(deeper, at.indent)
		} else {
			at.indent += cmp.Or(unit, "  ")
		}
	}
	if name, _ := yamlMember(node, entry); name != nil || runsCheck(node) {
		return spot{}, refuse(LefthookDuplicate,
			"Lefthook's config already runs the check outside our block; keep that, or remove it and install again")
	}
	return at, nil
}

// parseLefthook returns the top-level mapping, or nil for a file without one.
func parseLefthook(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, lefthookShape(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if !errors.Is(decoder.Decode(&next), io.EOF) || !isBlockMapping(document.Content[0]) {
		return nil, lefthookShape("it is not a single mapping with one key to a line")
	}
	return document.Content[0], nil
}

// isBlockMapping also accepts a key that has no value yet. A mapping with an
// anchor is refused, since a command added there would run wherever it is reused.
func isBlockMapping(node *yaml.Node) bool {
	isBlock := node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0
	isEmpty := node.Tag == "!!null" && node.Value == ""
	isMapping := isBlock || isEmpty
	return isMapping && node.Anchor == ""
}

func yamlMember(mapping *yaml.Node, key string) (name, value *yaml.Node) {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

func runsCheck(node *yaml.Node) bool {
	if node == nil {
		return false
	}
	found := strings.Contains(node.Value, checkCommand)
	for _, child := range node.Content {
		found = found || runsCheck(child)
	}
	return found
}

// verifyLefthook reads the edited config as Lefthook will.
func verifyLefthook(text string) error {
	var config struct {
		PreCommit struct {
			Commands map[string]struct{ Run string }
		} `yaml:"pre-commit"`
	}
	if yaml.Unmarshal([]byte(bom.PlainText(text)), &config) != nil ||
		config.PreCommit.Commands[lefthookCommand].Run != checkCommand {
		return lefthookShape("its pre-commit.commands is not a mapping of names to commands")
	}
	return nil
}
