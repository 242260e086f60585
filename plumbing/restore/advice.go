package restore

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// manifests are the files from which a package manager fills a folder that no checkpoint stores.
var manifests = []string{
	"package.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
	"requirements.txt", "pyproject.toml", "poetry.lock", "uv.lock", "Pipfile.lock",
	"Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "Podfile.lock",
}

// reinstallAdvice reminds the user that installed packages do not go back with the list of them.
func reinstallAdvice(plan *Plan) []string {
	changed := map[string]bool{}
	for _, edit := range plan.Files {
		if name := path.Base(edit.Path); slices.Contains(manifests, name) && edit.From.Content != edit.To.Content {
			changed[name] = true
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return []string{"Installed packages do not go back with " +
		strings.Join(slices.Sorted(maps.Keys(changed)), " and ") +
		". Run your package manager's install afterwards."}
}
