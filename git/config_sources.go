package git

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// readSettings returns the settings that isSettingsKey accepts, in git's order. Each is a key, or a key,
// a newline and a value. The other settings may be secret, and are not cached.
// A filter's command may hold a password, so its value is a digest.
func (r *Repo) readSettings() ([]string, error) {
	out, err := r.answers.ask(r.configQuestion(), func() (string, []string, error) {
		listing, err := r.Command("config", "--list", "--show-origin", "-z").Output()
		var wanted strings.Builder
		sources := r.usualConfigFiles()
		for pair := range slices.Chunk(splitNUL(listing), 2) {
			origin, setting := pair[0], pair[len(pair)-1]
			key, value, _ := strings.Cut(setting, "\n")
			if strings.HasPrefix(key, "filter.") {
				setting = fmt.Sprintf("%s\n%x", key, sha256.Sum256([]byte(setting)))
			}
			if isSettingsKey(key) {
				wanted.WriteString(setting + "\x00")
			}
			sources = append(sources, r.sourcesOfSetting(origin, key, value)...)
		}
		slices.Sort(sources)
		return wanted.String(), slices.Compact(sources), err
	})
	return splitNUL([]byte(out)), err
}

func (r *Repo) configQuestion() string { return "config " + r.GitDir }

// knownConfigFiles lists the files that the configuration comes from, or none if it has to be read first.
func (r *Repo) knownConfigFiles() []string {
	if known, found := r.answers.find(r.configQuestion() + configEnvironment()); found && known.isCurrent() {
		return known.sources
	}
	return nil
}

// usualConfigFiles lists where git looks for settings, whether or not it has found any there.
func (r *Repo) usualConfigFiles() []string {
	files := []string{
		filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, worktreeConfig),
		filepath.Join(os.Getenv("HOME"), ".gitconfig"), userFile("config"), "/etc/gitconfig",
	}
	if program, err := exec.LookPath("git"); err == nil {
		files = append(files, filepath.Join(program, "../../etc/gitconfig"))
	}
	for _, variable := range []string{"GIT_CONFIG", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		if file := os.Getenv(variable); file != "" {
			files = append(files, r.configuredPath(file))
		}
	}
	return files
}

// sourcesOfSetting names the file that a setting stands in and, for an include, the files that decide its effect.
func (r *Repo) sourcesOfSetting(origin, key, value string) (sources []string) {
	file, isFile := strings.CutPrefix(origin, "file:")
	if isFile {
		file = r.configuredPath(file)
		sources = append(sources, file)
	}
	if !strings.HasPrefix(key, "include") || !strings.HasSuffix(key, ".path") {
		return sources
	}
	if isRelative := !filepath.IsAbs(value) && !strings.HasPrefix(value, "~/"); isRelative {
		value = filepath.Dir(file) + "/" + value
	}
	if strings.HasPrefix(key, "includeif.onbranch:") {
		sources = append(sources, r.GitDir+"/HEAD", r.GitDir+"/"+reftableList)
	}
	return append(sources, r.configuredPath(value))
}
