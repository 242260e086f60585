// Package profile writes a first .viberevert.yml that suits a kind of project.
package profile

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/framework"
)

// Generic names the profile of a project that no other one fits.
const Generic = "generic"

type profile struct {
	name                    string
	guard, confirm, exclude []string
}

// builtIn lists the framework profiles, the more specific first.
func builtIn() []profile {
	return []profile{
		{
			name:    framework.Laravel,
			guard:   []string{"php artisan migrate:fresh"},
			confirm: []string{"php artisan migrate", "php artisan db:wipe"},
			exclude: []string{
				"vendor/**", "node_modules/**", "storage/logs/**", "storage/framework/cache/**", "bootstrap/cache/**",
			},
		},
		{
			name:    framework.Rails,
			guard:   []string{"rails db:drop"},
			confirm: []string{"rails db:migrate", "rails db:reset"},
			// Not storage: it holds uploads and SQLite databases, which nothing can rebuild.
			exclude: []string{"vendor/**", "tmp/**", "log/**", "node_modules/**"},
		},
		{
			name:    framework.NextJS,
			confirm: []string{"prisma migrate deploy", "prisma db push", "drizzle-kit push"},
			exclude: []string{"node_modules/**", ".next/**", "dist/**", "build/**"},
		},
		{
			name: framework.Python,
			confirm: []string{
				"alembic downgrade", "django-admin migrate", "manage.py migrate", "python manage.py migrate",
			},
			exclude: []string{
				"**/__pycache__/**", ".venv/**", "venv/**", ".pytest_cache/**", ".mypy_cache/**", ".ruff_cache/**",
			},
		},
		{
			name:    framework.Lovable,
			exclude: []string{"node_modules/**", "dist/**", "build/**", ".lovable/cache/**"},
		},
	}
}

// Names lists the profiles that have settings of their own, and Generic.
func Names() []string {
	var names []string
	for _, p := range builtIn() {
		names = append(names, p.name)
	}
	return append(names, Generic)
}

// Fitting lists the profiles for the detected frameworks, the best guess first.
func Fitting(detected []string) []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return !slices.Contains(detected, name) })
}

// Config returns the text of a profile's config. A name that is not one of
// Names gets the generic settings.
func Config(name string, detected []string) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, header, name)
	profiles := builtIn()
	index := slices.IndexFunc(profiles, func(p profile) bool { return p.name == name })
	if index < 0 {
		text.WriteString(genericSettings)
	} else {
		p := profiles[index]
		// A list turns detection off, so it must name what has no profile, such as Django.
		libraries := slices.DeleteFunc(slices.Clone(detected), func(name string) bool {
			return slices.Contains(Names(), name)
		})
		fmt.Fprintf(&text, frameworkSettings, list("", append([]string{p.name}, libraries...)),
			list("  ", append([]string{"rm -rf /"}, p.guard...)), list("  ", p.confirm), list("  ", p.exclude))
	}
	text.WriteString(footer)
	return []byte(text.String())
}

// list writes the value of a key that stands at an indentation.
func list(indent string, entries []string) string {
	if len(entries) == 0 {
		return " []"
	}
	var text strings.Builder
	for _, entry := range entries {
		fmt.Fprintf(&text, "\n%s  - %q", indent, entry)
	}
	return text.String()
}

const header = `# Settings for git viberevert. Only version is required.
version: 1
profile: %q

# The levels are low, medium, high and critical.
risk:
  block_on: critical # a finding at this level fails a check
  warn_on: medium # findings below this level are not shown
`

const frameworkSettings = `
# The frameworks whose rules apply. Without this key, they are detected.
frameworks:%s

checks:
  scope_expansion: false # true reports risky files that the task does not mention

commands:
  # A command that starts like one of these is refused.
  guard:%s
  # A command that starts like one of these needs your consent.
  require_confirm:%s

rollback:
  # NOT PROTECTED: untracked files that match are neither saved nor restored,
  # and checks skip all that match. List only what can be rebuilt.
  exclude:%s
`

const genericSettings = `
# Commands to refuse, and commands that need your consent, by how they start.
# commands:
#   guard:
#     - "rm -rf /"
#   require_confirm:
#     - "make deploy"

# Ignored files to save in any case, and files to leave without protection.
# rollback:
#   protect:
#     - "dist/keys/**"
#   exclude:
#     - "scratch/**"
`

const footer = `
# Soften or switch off a rule, by its id.
# overrides:
#   core/destructive-rm: ask
`
