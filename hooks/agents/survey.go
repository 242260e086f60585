package agents

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"viberevert/rules/policy"
)

// Survey gives doctor's view of the files that decide what an agent would run in one folder.
type Survey struct {
	Dir      string // where the agent would start
	Root     string // the top of its working tree; Dir outside a repository
	MainRoot string // the top of the main worktree
	// Read gives a JSON or TOML file as plain JSON, and "" if it cannot be loaded.
	Read func(path string) string
	// Settings are the agent's loaded settings files as JSON, weakest first.
	Settings []string
}

func decode(text string) (fields object) {
	_ = json.Unmarshal([]byte(text), &fields) // the agent cannot read a broken file either
	return fields
}

func (s Survey) read(path string) object { return decode(s.Read(path)) }

// setting returns the strongest value at a path of keys, or nil.
func (s Survey) setting(keys ...string) any {
	last := len(keys) - 1
	for _, text := range slices.Backward(s.Settings) {
		fields := decode(text)
		for _, key := range keys[:last] {
			fields = fields.child(key)
		}
		if value, found := fields[keys[last]]; found {
			return value
		}
	}
	return nil
}

// isBelow reports whether a resolved path is the given folder, or inside it.
func isBelow(folder, path string) bool {
	_, inside := policy.Inside(policy.Resolve(folder), path)
	return inside && filepath.IsAbs(folder)
}

// Distrust says that the user has not trusted a folder.
type Distrust struct {
	File      string // where the trust would be
	Fix       string
	UserHooks bool // the user's own hooks stay idle too
	// Harmless says that the agent does no work there without its hooks: it asks first.
	Harmless bool
}

// Distrust is nil where the folder is trusted, or where the agent keeps no file that tells.
func (a *Agent) Distrust(s Survey) *Distrust {
	if a.distrust == nil {
		return nil
	}
	return a.distrust(a, s)
}

// ReadsTrust reports whether Distrust has a file to go by.
func (a *Agent) ReadsTrust() bool { return a.distrust != nil }

// Handler is one hook in a settings file.
type Handler struct {
	Source     string // its file; for an Extension, the name that the agent gives to that file
	Event      string
	Position   string // GROUP:HANDLER
	Matcher    string
	HasMatcher bool
	JSON       string
}

// Unapproved says why a hook waits for the user's approval, or is "".
func (a *Agent) Unapproved(s Survey, h Handler) string {
	if a.unapproved == nil {
		return ""
	}
	return a.unapproved(a, s, h)
}

// Extension is a plugin or an extension that the user has switched on.
type Extension struct {
	Name  string
	Root  string
	Files []string // the files that may hold its hooks, relative to Root
}

// Extensions lists the extensions that the agent would load.
func (a *Agent) Extensions(s Survey) []Extension {
	if a.extensions == nil {
		return nil
	}
	return a.extensions(a, s)
}

// extensionAt describes the extension at root. Its hooks may be in the usual files, in files that its
// manifest names, or in the manifest itself.
func (s Survey) extensionAt(name, root, manifest string, usual ...string) Extension {
	fields := s.read(filepath.Join(root, manifest))
	files := slices.Clone(usual)
	for _, entry := range append(fields.list("hooks"), fields["hooks"]) {
		switch entry := entry.(type) {
		case string:
			files = append(files, filepath.Clean(entry))
		case map[string]any:
			files = append(files, manifest)
		}
	}
	return Extension{Name: name, Root: root, Files: slices.Compact(slices.Sorted(slices.Values(files)))}
}

// GlobIn lists what a pattern matches below a folder. Wildcards in the folder's own name are taken literally.
func GlobIn(folder, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(folder), pattern)
	for i, match := range matches {
		matches[i] = filepath.Join(folder, match)
	}
	return matches
}
