package policy

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// maxSecretFile is the largest file that is searched for a secret before it is shown.
const maxSecretFile = 256 << 10

// shownSecrets finds the shown files that may hold a secret. A plain read must stay fast, so a file goes to
// the secret scanner only if both its name and its text look suspicious.
func (l parsedLine) shownSecrets() (found exposure) {
	for _, shown := range l.Shown {
		if strings.Contains(shown.Path, shell.Unknown) {
			continue
		}
		name := path.Clean(shown.Path)
		isSavedEnv := shown.Saved && isEnvFile(name)
		if isSavedEnv || l.place.isCredentialsFile(name) {
			found.known.Note(stake.Users, l.place.Name(name))
			found.matched = true
			continue
		}
		files := []string{name}
		if strings.ContainsAny(name, "*?") {
			// Of a search, only the first two levels are looked at.
			files = slices.Concat(
				matchesOf(strings.Replace(shown.Path, shell.AnyDepth+"/", "", 1)),
				matchesOf(strings.Replace(shown.Path, shell.AnyDepth+"/", "*/", 1)),
			)
		}
		slices.Sort(files)
		for _, file := range slices.Compact(files) {
			l.noteIfSuspicious(file, shown.Lines, &found)
		}
	}
	return found
}

func (l parsedLine) noteIfSuspicious(file, lines string, found *exposure) {
	if isSource(file) || l.place.isDependencyOrScratch(file) {
		return
	}
	info, err := os.Stat(file)
	if err != nil || info.Size() > maxSecretFile {
		return
	}
	whole, resolved := readText(file), Resolve(file)
	if l.place.isCredentialsFile(resolved) {
		found.known.Note(stake.Users, l.place.Name(resolved))
		found.matched = true
		return
	}
	mayHoldOne := func(text string) bool {
		if isEnvFile(resolved) {
			return text != ""
		}
		return looksSecret(text)
	}
	if mayHoldOne(whole) && mayHoldOne(stake.LinesShown(whole, lines)) {
		found.add(stake.Threat{Kind: stake.Secret, Paths: []string{resolved}, Lines: lines})
	}
}

// isCredentialsFile reports whether a file is one of those in the home folder that hold only credentials.
func (p Place) isCredentialsFile(file string) bool {
	name, inHome := Inside(p.Home, file)
	if key, inSSH := strings.CutPrefix(name, ".ssh/"); inHome && inSSH {
		return strings.HasPrefix(key, "id_") && !strings.HasSuffix(key, ".pub")
	}
	return inHome && slices.Contains([]string{
		".aws/credentials", ".netrc", ".git-credentials", ".config/git/credentials", ".pgpass", ".pypirc",
		".vault-token", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".config/gh/hosts.yml",
		".terraform.d/credentials.tfrc.json", ".config/gcloud/application_default_credentials.json",
		".config/gcloud/credentials.db", ".azure/msal_token_cache.json", ".cache/huggingface/token",
		".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".local/share/opencode/auth.json",
	}, name)
}

// isEnvFile is stake.IsEnvFile without samples such as .env.example.
func isEnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	isSample := slices.Contains([]string{".example", ".sample", ".template", ".dist"}, path.Ext(name))
	return stake.IsEnvFile(name) && !isSample
}

// isDependencyOrScratch reports whether a file is a dependency's, or temporary output. Those are full of sample tokens.
func (p Place) isDependencyOrScratch(file string) bool {
	isBelow := func(folder string) bool { return strings.Contains(file, folder) }
	if slices.ContainsFunc([]string{"/node_modules/", "/site-packages/", "/pkg/mod/", "/.cargo/registry/"}, isBelow) {
		return true
	}
	return !isEnvFile(file) && p.isTemporary(file, file) && p.isScratch(file)
}

// isSource reports whether a file is code or prose, and not named like settings.
func isSource(file string) bool {
	name := strings.ToLower(path.Base(file))
	extensions := strings.Fields(`.go .rs .c .h .cc .cpp .hpp .java .kt .swift .cs .scala .js .mjs .cjs .jsx
		.ts .tsx .vue .svelte .py .rb .php .ex .exs .dart .lua .sh .sql .css .scss .html .md
		.mdx .rst .lock .sum .svg .png .jpg .snap`)
	likeSettings := func(word string) bool { return strings.Contains(name, word) }
	settings := []string{"secret", "credential", "config", "settings", "local", "env", "keys"}
	return slices.Contains(extensions, path.Ext(name)) && !slices.ContainsFunc(settings, likeSettings)
}

// looksSecret is a loose test. The secret scanner has the last word.
func looksSecret(text string) bool {
	text = strings.ToLower(text)
	holds := func(word string) bool { return strings.Contains(text, word) }
	signs := []string{"private key", "ghp_", "github_pat_", "sk_live_", "sk-ant-", "sk-proj-", "xoxb-", "akia"}
	if slices.ContainsFunc(signs, holds) {
		return true
	}
	const longestStart = 120 // bytes after the word in which to look for a value
	for _, word := range []string{"key", "secret", "token", "passw", "auth", "credential", "://"} {
		for _, after, found := strings.Cut(text, word); found; _, after, found = strings.Cut(after, word) {
			start, _, _ := strings.Cut(after[:min(len(after), longestStart)], "\n")
			if word == "://" && strings.Contains(start, "@") {
				return true
			}
			if word != "://" && strings.ContainsAny(start, ":=,>") && assignedValue().MatchString(start) {
				return true
			}
		}
	}
	return false
}

// assignedValue matches the rest of a name, and an assigned value that is not a version range.
var assignedValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w-]*["']?\s*[:=,>]+\s*["']?[^\s"'^~]{8}`)
})
