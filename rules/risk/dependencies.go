package risk

import (
	"path"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/report"
)

// manifestOfLock names the manifest that lies beside a lock file, given in lower case.
func manifestOfLock(name string) string {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb":
		return "package.json"
	case "composer.lock":
		return "composer.json"
	case "gemfile.lock":
		return "Gemfile"
	case "poetry.lock", "uv.lock":
		return "pyproject.toml"
	case "pipfile.lock":
		return "Pipfile"
	case "cargo.lock":
		return "Cargo.toml"
	case "go.sum":
		return "go.mod"
	}
	return ""
}

func (run *inspection) reportLoneLockfiles() {
	r := run.rules.detector("dependencies.lockfile-without-manifest")
	mayCount := func(file *changedFile) bool {
		isLock := file.role == pack.Manifest && manifestOfLock(strings.ToLower(path.Base(file.Path))) != ""
		return isLock && run.countsIn(file, r)
	}
	locks := run.filesWhere(mayCount)
	if len(locks) == 0 {
		return
	}
	run.ask(kindsOf(pack.Manifest), "manifests")
	// A workspace has one lock file for the manifests in all folders below it.
	explained := map[string]bool{}
	for _, file := range run.files {
		if file.role != pack.Manifest {
			continue
		}
		file.matters = true
		for folder := path.Dir(file.Path); ; folder = path.Dir(folder) {
			explained[path.Join(folder, path.Base(file.Path))] = true
			if folder == path.Dir(folder) {
				break
			}
		}
	}
	for _, file := range locks {
		manifest := manifestOfLock(strings.ToLower(path.Base(file.Path)))
		if !explained[path.Join(path.Dir(file.Path), manifest)] {
			file.report(r, report.Evidence{
				File: file.Path, Detail: string(file.Status) + ", while " + manifest + " is unchanged",
			})
		}
	}
}

// reportNewDependencies compares the names on both sides, so a new version is not a new dependency.
func (run *inspection) reportNewDependencies(file *changedFile, d *diff) {
	r := run.rules.detector("dependencies.new-dependencies")
	if r == nil || file.role != pack.Manifest {
		return
	}
	read := manifestReader(strings.ToLower(file.Path))
	if read == nil {
		return
	}
	known := map[string]bool{}
	for _, dependency := range read(d.old.code()) {
		known[strings.ToLower(dependency.name)] = true
	}
	added := slices.DeleteFunc(read(d.new.code()), func(dependency dependency) bool {
		name := strings.ToLower(dependency.name)
		defer func() { known[name] = true }()
		return known[name]
	})
	var evidence []report.Evidence
	for _, dependency := range added[:min(len(added), maxEvidence)] {
		name := mask(strings.Clone(dependency.name), run.envSecrets)
		evidence = append(evidence, report.Evidence{
			File: file.Path, Line: d.new.lineAt(dependency.offset), Detail: name,
		})
	}
	if len(added) > 0 {
		file.report(r, withRestCount(evidence, len(added))...)
	}
}
