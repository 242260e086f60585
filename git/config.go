package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ConfigSection is a section, such as `hook.name`, in one of the repository's own config files.
type ConfigSection struct{ File, Name string }

// ConfigSections lists the sections whose keys match a regular expression, in the config of all working trees.
func (r *Repo) ConfigSections(keys string) (sections []ConfigSection, err error) {
	gitDirs, err := r.GitDirs()
	if err != nil {
		return nil, err
	}
	files := []string{filepath.Join(r.CommonDir, "config")}
	for _, gitDir := range gitDirs {
		files = append(files, filepath.Join(gitDir, worktreeConfig))
	}
	for _, file := range files {
		if _, err := os.Stat(file); err != nil {
			continue
		}
		out, err := r.plumb("config", "--file", file, "-z", "--name-only", "--get-regexp", keys).Output()
		if err != nil && !ExitedWith(err, 1) {
			return nil, err
		}
		for _, key := range splitNUL(out) {
			section := (ConfigSection{file, key[:strings.LastIndexByte(key, '.')]})
			if !slices.Contains(sections, section) {
				sections = append(sections, section)
			}
		}
	}
	return sections, nil
}

// RemoveConfigSection takes a section out of its file.
func (r *Repo) RemoveConfigSection(section ConfigSection) error {
	return r.plumb("config", "--file", section.File, "--remove-section", section.Name).Run()
}

// ConfigNumber reads a number, which may end in k, m or g, from git's configuration.
func (r *Repo) ConfigNumber(key string, fallback int64) (int64, error) {
	value, err := r.Command("config", "--type=int", "--default="+strconv.FormatInt(fallback, 10), "--get", key).Line()
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(value, 10, 64)
}

// ForgetWorktreeSetting makes the folder around a git directory its working tree, whatever its config has named.
func ForgetWorktreeSetting(gitDir string) error {
	const notSet = 5
	// From another folder, since git refuses to start in a repository whose working tree is missing.
	config := filepath.Join(gitDir, "config")
	err := newCmd("/", unscopedEnv(), "config", "--file", config, "--unset", "core.worktree").Run()
	if ExitedWith(err, notSet) {
		return nil
	}
	return err
}

// ConfigValue reads one key of git's configuration; "" if it is not set.
func (r *Repo) ConfigValue(key string) (string, error) {
	value, err := r.Command("config", "--get", key).Line()
	if ExitedWith(err, 1) {
		return "", nil
	}
	return value, err
}

// ConfigIsFalse reports whether a key of git's configuration is set, to false in any of its spellings.
func (r *Repo) ConfigIsFalse(key string) (bool, error) {
	value, err := r.Command("config", "--type=bool", "--default=true", "--get", key).Line()
	return value == "false", err
}
