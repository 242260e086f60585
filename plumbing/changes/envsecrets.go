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

// EnvSecrets knows the secrets in a working tree's .env files. Pasted into another file, they may match no pattern.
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
		values = append(values, e.inFolder(folder)...)
	}
	// The longest is replaced first, since one secret may be the start of another.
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

// inFolder lists the secrets of one folder, without the defaults that were copied from a template.
func (e *EnvSecrets) inFolder(folder string) []string {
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
