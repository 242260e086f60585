package stakes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/rules/secrets"
	"viberevert/rules/stake"
)

// assessSecret handles a file that is shown. A file that the project has committed or would commit is no
// secret of the user's, unless it is a private key.
func (a *assessment) assessSecret(root, path, lines string, found *stake.Finding) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := stake.LinesShown(string(data), lines)
	if !secrets.HoldsSecret(filepath.Base(path), []byte(text)) {
		return nil
	}
	isPrivate := root == outsideRoot
	if !isPrivate {
		t, err := a.open(root)
		if err != nil {
			return err
		}
		if isPrivate, err = t.isPrivate(t.Relative(path), text); err != nil {
			return err
		}
	}
	if isPrivate {
		found.Note(stake.Users, a.spell(path))
	}
	return nil
}

func (t *tree) isPrivate(name, text string) (bool, error) {
	isFixture := slices.ContainsFunc(strings.Split(name, "/"), func(folder string) bool {
		return strings.Contains(folder, "test") || folder == "fixtures"
	})
	isKey := strings.HasPrefix(strings.TrimSpace(text), "-----BEGIN") && strings.Contains(text, "PRIVATE KEY")
	switch {
	case isKey && !isFixture:
		return true, nil
	case secrets.IsEnvFile(name):
		return !t.Repo.Tracks(name), nil
	}
	return t.Repo.IgnoresUntracked(name)
}
