package risk

import (
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// dependency is a package's name, and where a manifest has it.
type dependency struct {
	name   string
	offset int
}

// The first group of each pattern is a package's name.
var (
	goModule    = lazyRegexp(`(?m)^(?:require)?[ \t]+([\w.~/-]+)[ \t]+v\d`)
	requirement = lazyRegexp(`(?m)^[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:[\[=<>~!;@\r]|$)`)
	gem         = lazyRegexp(`(?m)^[ \t]*(?:gem|pod|\w+\.add_\w*dependency)[ \t(]+["']([\w./-]+)["']`)
	maven       = lazyRegexp(`<dependency>\s*(?:<groupId>[^<]*</groupId>\s*)?<artifactId>\s*([\w.-]+)`)
	gradle      = lazyRegexp(`(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only)?|[rR]untimeOnly|classpath|kapt|ksp|` +
		`annotationProcessor)[ \t(]+["']([\w.-]+:[\w.-]+)`)
	nuget   = lazyRegexp(`<Package(?:Reference|Version)\s+Include="([\w.-]+)"`)
	hex     = lazyRegexp(`\{:(\w+),\s*(?:"[~>=\d]|git|path:)`)
	swift   = lazyRegexp(`\.package\([^)]*?url:\s*"[^"]*/([\w-]+)(?:\.git)?"`)
	catalog = lazyRegexp(`(?m)(?:\bmodule|^[\w-]+)\s*=\s*"([\w.-]+:[\w.-]+)`)
	deno    = lazyRegexp(`"(?:npm|jsr):(@?[\w./-]+)`)

	pubSection   = lazyRegexp(`(?m)^(?:dev_)?dependencies:.*(?:\n(?:[ \r].*)?)*`)
	pubPackage   = lazyRegexp(`(?m)^  (\w+):`)
	setupSection = lazyRegexp(`install_requires\s*=\s*\[(?:"[^"]*"|'[^']*'|[^\]])*`)

	tomlKey         = lazyRegexp(`^[ \t]*"?([\w-]+)"?(?:\.\w+)?[ \t]*=`)
	tomlRequirement = lazyRegexp(`(?:^|[\[,])[ \t]*["']([A-Za-z0-9][\w.-]*)(?:\[[^\]]*\])?[ \t]*["'=<>~!;@(]`)
)

// manifestReader returns what lists a manifest's dependencies, or nil. file is in lower case.
func manifestReader(file string) func(text string) []dependency {
	name := path.Base(file)
	switch name {
	case "package.json":
		return jsonKeys("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
	case "composer.json":
		return jsonKeys("require", "require-dev")
	case "cargo.toml", "pyproject.toml", "pipfile":
		return tomlDependencies
	case "go.mod":
		return firstGroups(goModule)
	case "gemfile", "podfile":
		return firstGroups(gem)
	case "pom.xml":
		return firstGroups(maven)
	case "build.gradle", "build.gradle.kts":
		return firstGroups(gradle)
	case "directory.packages.props":
		return firstGroups(nuget)
	case "mix.exs":
		return firstGroups(hex)
	case "package.swift":
		return firstGroups(swift)
	case "libs.versions.toml":
		return firstGroups(catalog)
	case "deno.json", "deno.jsonc":
		return firstGroups(deno)
	case "pubspec.yaml":
		return inSections(pubSection, pubPackage)
	case "setup.py":
		return inSections(setupSection, tomlRequirement)
	}
	switch path.Ext(name) {
	case ".txt", ".in":
		if namesRequirements(name, file) {
			return firstGroups(requirement)
		}
	case ".gemspec":
		return firstGroups(gem)
	case ".csproj":
		return firstGroups(nuget)
	}
	return nil
}

func firstGroups(pattern func() *regexp.Regexp) func(string) []dependency {
	return func(text string) []dependency { return findNames(pattern(), text, 0) }
}

func inSections(section, pattern func() *regexp.Regexp) func(string) []dependency {
	return func(text string) []dependency {
		var found []dependency
		for _, at := range section().FindAllStringIndex(text, -1) {
			found = append(found, findNames(pattern(), text[at[0]:at[1]], at[0])...)
		}
		return found
	}
}

func findNames(pattern *regexp.Regexp, text string, offset int) []dependency {
	var found []dependency
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		found = append(found, dependency{text[at[2]:at[3]], offset + at[2]})
	}
	return found
}

func jsonKeys(sections ...string) func(string) []dependency {
	return func(text string) []dependency {
		var found []dependency
		for _, section := range sections {
			if object := gjson.Get(text, section); object.IsObject() {
				for key := range object.ForEach {
					found = append(found, dependency{key.Str, key.Index})
				}
			}
		}
		return found
	}
}

// tomlDependencies reads tables of dependencies (Cargo, Poetry, Pipenv) and
// Python's arrays of requirements.
func tomlDependencies(text string) []dependency {
	var found []dependency
	table, key, offset := "", "", 0
	for line := range strings.Lines(text) {
		if header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "["); isHeader {
			table, key = strings.Trim(header, "[] "), ""
			if _, name, named := strings.Cut(table, "dependencies."); named {
				found = append(found, dependency{name, offset})
			}
		}
		keys := findNames(tomlKey(), line, offset)
		if len(keys) > 0 {
			key = keys[0].name
		}
		switch {
		case key == "dependencies" || key == "dev-dependencies" ||
			hasAnySuffix(table, "optional-dependencies", "dependency-groups"):
			found = append(found, findNames(tomlRequirement(), line, offset)...)
		case key != "python" && listsDependencies(table):
			found = append(found, keys...)
		}
		offset += len(line)
	}
	return found
}

func namesRequirements(name, file string) bool {
	return strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements"
}

func listsDependencies(table string) bool {
	return strings.HasSuffix(table, "dependencies") || table == "packages" || table == "dev-packages"
}
