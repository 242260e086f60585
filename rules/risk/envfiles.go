package risk

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"viberevert/rules/secrets"
)

// maxEnvFolders bounds the search for environment files.
const maxEnvFolders = 200

// envSecret is a secret from one of the project's environment files.
type envSecret struct {
	secrets.Variable
	file string
	// isPrivate starts git, so it is called only once the value has turned up in the change.
	isPrivate func() bool
}

// findEnvSecrets reads the environment files at the top of the project, in its packages, and in the folders
// above the changed files.
func (run *inspection) findEnvSecrets() (envSecrets []envSecret) {
	if run.IsIgnored == nil {
		return nil
	}
	for _, file := range run.envFiles() {
		isIgnored := sync.OnceValue(func() bool { return run.IsIgnored(file) })
		for _, variable := range secrets.InEnvFile(run.readTree(file)) {
			isPrivate := sync.OnceValue(func() bool { return isIgnored() && !run.isPublished(variable.Value, file) })
			envSecrets = append(envSecrets, envSecret{variable, file, isPrivate})
			run.ask(AnyKind, "value", variable.Name, variable.Value)
		}
	}
	return envSecrets
}

func (run *inspection) envFiles() (files []string) {
	folders := map[string]bool{}
	for _, entry := range run.listTree(".") {
		name := entry.Name()
		switch {
		case !entry.IsDir() && secrets.IsEnvFile(name) && !isTemplate(name):
			files = append(files, name)
		case slices.Contains([]string{"apps", "packages", "services"}, name):
			folders[name] = true
			for _, part := range run.listTree(name) {
				folders[path.Join(name, part.Name())] = true
			}
		case entry.IsDir() && name[0] != '.':
			folders[name] = true
		}
	}
	for _, file := range run.files {
		for folder := path.Dir(file.Path); folder != "." && !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for _, folder := range run.Rest.Folders[:min(len(run.Rest.Folders), maxEnvFolders)] {
		folders[folder] = true
	}
	nearestFirst := slices.SortedFunc(maps.Keys(folders), NearestFirst)
	for _, folder := range nearestFirst[:min(len(nearestFirst), maxEnvFolders)] {
		files = append(files, path.Join(folder, ".env"), path.Join(folder, ".env.local"))
	}
	return files
}

// NearestFirst orders folders by their depth, and then by name.
func NearestFirst(a, b string) int {
	if deeper := strings.Count(a, "/") - strings.Count(b, "/"); deeper != 0 {
		return deeper
	}
	return strings.Compare(a, b)
}

// isPublished reports whether a value was in a committed template, such as .env.example, before the change.
func (run *inspection) isPublished(value, envFile string) bool {
	folder := path.Dir(envFile)
	for _, entry := range run.listTree(folder) {
		name := path.Join(folder, entry.Name())
		if isTemplate(name) && strings.Contains(run.Committed(name), value) {
			return true
		}
	}
	return false
}

// envSecretsAdded returns, by line, the private values that a change adds to a file.
func envSecretsAdded(file *changedFile, d *diff, envSecrets []envSecret) map[int]envSecret {
	found := map[int]envSecret{}
	for _, secret := range envSecrets {
		for _, region := range d.new.changed {
			for offset := range secret.Occurrences(d.new.text[region.start:region.end]) {
				file.matters = true // whether the value is private can change while the file does not
				if !strings.Contains(d.old.text, secret.Value) && secret.isPrivate() {
					found[d.new.lineAt(region.start+offset)] = secret
				}
			}
		}
	}
	return found
}

// mask hides the values of the environment files in a text, and all that looks like a secret.
func mask(text string, envSecrets []envSecret) string {
	for _, secret := range envSecrets {
		text = strings.ReplaceAll(text, secret.Value, secrets.Redacted)
	}
	return secrets.Mask(text)
}
