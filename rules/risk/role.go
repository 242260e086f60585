package risk

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"viberevert/rules/pack"
)

// roleOf tells from a path what a file is for. Each file has one role.
func roleOf(file string) pack.Role {
	folders := strings.Split(path.Dir(file), "/")
	name := path.Base(file)
	role := roleByName(strings.ToLower(file))
	switch {
	case isVendored(folders, name):
		return pack.Vendored
	case role == pack.Prose:
		return role
	case isFixture(folders):
		return pack.Fixture
	case role == pack.Code && isTestName(name):
		return pack.Test
	case isTestFolder(folders) && role == pack.Code:
		return pack.Test
	case isTestFolder(folders) && role != pack.Manifest:
		return pack.Fixture
	case isMigration(folders, strings.ToLower(name), role):
		return pack.Migration
	}
	return role
}

func roleByName(file string) pack.Role {
	name := path.Base(file)
	workspaceFiles := []string{"pnpm-workspace.yaml", "bunfig.toml", "settings.gradle", "settings.gradle.kts"}
	if manifestReader(file) != nil || manifestOfLock(name) != "" || slices.Contains(workspaceFiles, name) {
		return pack.Manifest
	}
	switch path.Ext(name) {
	case ".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".org", ".tex", ".html", ".htm", ".po", ".1", ".5", ".7":
		return pack.Prose
	case ".sql", ".psql", ".pgsql", ".ddl", ".cql":
		return pack.SQL
	case ".yml", ".yaml", ".json", ".jsonc", ".json5", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml",
		".plist", ".env", ".tf", ".tfvars", ".hcl", ".bicep", ".rules", ".mk", ".dockerfile", ".config", "":
		return pack.Settings
	}
	switch {
	case syntaxOf(name).code:
		return pack.Code
	case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "dockerfile."):
		return pack.Settings
	}
	return pack.Asset
}

func isVendored(folders []string, name string) bool {
	for i, folder := range folders {
		switch folder {
		case "node_modules", "bower_components", "venv", ".venv", "site-packages", "third_party", "Pods", "dist",
			".next", ".yarn":
			return true
		case "vendor", "_vendor": // below app/, a vendor is a seller
			if !slices.Contains(folders[:i], "app") {
				return true
			}
		}
	}
	return hasAnySuffix(name, ".min.js", ".map", ".pb.go", "_pb2.py")
}

func isFixture(folders []string) bool {
	return hasFolder(folders, "testdata", "fixtures", "__fixtures__", "__snapshots__", "__mocks__")
}

func isTestFolder(folders []string) bool {
	return hasFolder(folders, "test", "tests", "__tests__", "spec", "e2e", "cypress", "androidtest") ||
		slices.ContainsFunc(folders, func(folder string) bool {
			return hasAnySuffix(folder, "Tests", "_test", "_tests")
		})
}

func isTestName(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return strings.HasPrefix(stem, "test_") || slices.Contains([]string{"tests", "test", "conftest"}, stem) ||
		hasAnySuffix(stem, "_test", "_tests", "_unittest", ".test", ".spec", "-spec", "_spec", ".cy", "Test", "Tests")
}

func isMigration(folders []string, name string, role pack.Role) bool {
	numbered := strings.ContainsAny(name, "0123456789")
	switch role {
	case pack.SQL:
		isVersioned := strings.Contains(name, "__") || unicode.IsDigit(rune(name[0])) // Flyway has V1__name.sql
		isNamedSo := hasAnySuffix(name, "up.sql", "down.sql") || strings.Contains(name, "migrat")
		return isVersioned || isNamedSo ||
			hasFolder(folders, "migrations", "migration", "migrate", "drizzle", "flyway", "changelog", "evolutions")
	case pack.Code:
		if name == "__init__.py" {
			return false
		}
		isNumberedStep := numbered && hasFolder(folders, "migrations", "migration", "migrate", "alembic")
		isAlembicVersion := strings.HasSuffix(name, ".py") && hasFolder(folders, "versions")
		return hasFolder(folders[len(folders)-1:], "migrations") || isNumberedStep || isAlembicVersion
	case pack.Settings:
		return hasFolder(folders, "db") && hasFolder(folders, "changelog") // Liquibase
	default:
		return false
	}
}

func hasFolder(folders []string, names ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return slices.Contains(names, strings.ToLower(folder))
	})
}

// wordsOf splits a path or a sentence into lower-case words, also where the
// case changes: `JWTAuthFilter.java` holds jwt, auth, filter and java.
func wordsOf(text string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters, start := []rune(field), 0
		for i := 1; i < len(letters); i++ {
			endsAcronym := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			mayStartWord := unicode.IsLower(letters[i-1]) || endsAcronym
			if unicode.IsUpper(letters[i]) && mayStartWord {
				words = append(words, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}
