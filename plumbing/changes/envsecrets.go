package changes

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"viberevert/rules/secrets"
)

// maxEnvFileSize is far above any that people write.
const maxEnvFileSize = 1 << 20

// EnvSecrets knows the secrets of a working tree's .env files. No pattern finds one that is pasted elsewhere.
type EnvSecrets struct {
	tree     fs.FS
	byFolder map[string][]string
}

// NewEnvSecrets reads nothing yet.
func NewEnvSecrets(root string) *EnvSecrets {
	return &EnvSecrets{tree: os.DirFS(root), byFolder: map[string][]string{}}
}

// Around lists the secrets of a file's own folder and of those above it. A nil e knows none.
func (e *EnvSecrets) Around(file string) (values []string) {
	if e == nil {
		return nil
	}
	for folder := file; folder != "." && folder != "/"; {
		folder = path.Dir(folder)
		values = append(values, e.in(folder)...)
	}
	// One secret may be the start of another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return values
}

// Conceal hides the secrets in a file, and keeps each line in its place. Of an ignored .env it leaves only the keys.
func (e *EnvSecrets) Conceal(file string, isIgnored bool, content []byte) string {
	text := conceal(file, isIgnored, content)
	for _, value := range e.Around(file) {
		text = strings.ReplaceAll(text, value, secrets.Redacted)
	}
	return text
}

// in leaves out a default that was copied from a template.
func (e *EnvSecrets) in(folder string) []string {
	values, isKnown := e.byFolder[folder]
	if isKnown {
		return values
	}
	if variables := secrets.InEnvFile(e.read(folder, ".env", ".env.local")); len(variables) > 0 {
		templates := e.read(folder, ".env.example", ".env.sample", ".env.template")
		for _, variable := range variables {
			if !strings.Contains(templates, variable.Value) {
				values = append(values, variable.Value)
			}
		}
	}
	e.byFolder[folder] = values
	return values
}

func (e *EnvSecrets) read(folder string, names ...string) (text string) {
	for _, name := range names {
		name = path.Join(folder, name)
		// Some password managers put a pipe there, which would never end.
		if info, err := fs.Stat(e.tree, name); err == nil && info.Mode().IsRegular() && info.Size() <= maxEnvFileSize {
			data, _ := fs.ReadFile(e.tree, name) // an unreadable one has no secrets for us
			text += string(data) + "\n"
		}
	}
	return text
}
