package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Settings are the parts of git's configuration that decide what `git add` stores.
type Settings struct {
	TrustExecutableBit bool
	AutoCRLF           bool
	Symlinks           bool
	PrecomposeUnicode  bool
	IgnoreCase         bool
	ExcludesFile       string
	AttributesFiles    []string // those outside the working tree
	HasOwnFilter       bool     // besides Git LFS
	Filters            string   // digests of all filters' definitions, to notice a change
	SharedWithGroup    bool     // core.sharedRepository lets the group write
	Monitor            MonitorChoice
}

// MonitorChoice says in which trees steps rely on git's file monitor.
type MonitorChoice uint8

// The choices.
const (
	MonitorIfLarge MonitorChoice = iota
	MonitorAlways
	MonitorNever
)

// settingsKeys are those that Settings reads, besides the filters and the hooks.
var settingsKeys = []string{
	"core.filemode", "core.autocrlf", "core.ignorecase", "core.symlinks", "core.precomposeunicode",
	"core.excludesfile", "core.attributesfile", "core.sharedrepository", "core.fsmonitor", "viberevert.monitor",
}

func isSettingsKey(key string) bool {
	namesHook := strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".event")
	return namesHook || strings.HasPrefix(key, "filter.") || slices.Contains(settingsKeys, key) ||
		slices.Contains(colorKeys, key)
}

// Settings reads the configuration.
func (r *Repo) Settings() (Settings, error) {
	pairs, err := r.readSettings()
	if err != nil {
		return Settings{}, err
	}
	settings := Settings{TrustExecutableBit: true, Symlinks: true, ExcludesFile: userFile("ignore")}
	var hooks []string
	refusesMonitor := false
	userAttributes := userFile("attributes")
	for _, pair := range pairs {
		key, value, hasValue := strings.Cut(pair, "\n")
		enabled := !hasValue || !isFalse(value)
		switch key {
		case "core.filemode":
			settings.TrustExecutableBit = enabled
		case "core.autocrlf":
			settings.AutoCRLF = enabled
		case "core.symlinks":
			settings.Symlinks = enabled
		case "core.precomposeunicode":
			settings.PrecomposeUnicode = enabled
		case "core.ignorecase":
			settings.IgnoreCase = enabled
		case "core.excludesfile":
			settings.ExcludesFile = r.configuredPath(value)
		case "core.attributesfile":
			userAttributes = r.configuredPath(value)
		case "core.sharedrepository":
			settings.SharedWithGroup = !hasValue || sharesWithGroup(value)
		case "core.fsmonitor":
			refusesMonitor = !enabled
		case "viberevert.monitor":
			settings.Monitor = MonitorNever
			if enabled {
				settings.Monitor = MonitorAlways
			}
		case "color.diff", "color.ui", "diff.color": // only ColorsDiff reads the colorKeys
		default: // a hook or a filter
			if name, isHook := strings.CutPrefix(strings.TrimSuffix(key, ".event"), "hook."); isHook {
				hooks = append(hooks, name)
				continue
			}
			settings.Filters += pair
			settings.HasOwnFilter = settings.HasOwnFilter || !strings.HasPrefix(key, "filter.lfs.")
		}
	}
	if refusesMonitor && settings.Monitor == MonitorIfLarge {
		settings.Monitor = MonitorNever
	}
	settings.AttributesFiles = []string{"/etc/gitattributes", userAttributes, r.gitFilePath(InfoAttributes)}
	// `git -c` cannot spell a key with an equals sign in it.
	hooksByRepo.Store(r.GitDir, slices.DeleteFunc(hooks, func(name string) bool { return strings.Contains(name, "=") }))
	return settings, nil
}

// hooksByRepo has the names of the hooks in each git directory's config, as Settings
// last read it. Git 2.54 can switch such hooks off only by name, not by event.
var hooksByRepo sync.Map

func (r *Repo) configuredHooks() []string {
	stored, _ := hooksByRepo.Load(r.GitDir)
	names, _ := stored.([]string)
	return names
}

// sharesWithGroup reads a value of core.sharedRepository: a word, a boolean, 1 or 2, or an octal mode.
func sharesWithGroup(value string) bool {
	if mode, err := strconv.ParseUint(value, 8, 32); err == nil {
		return mode == 1 || mode == 2 || mode&0o060 == 0o060
	}
	return value != "umask" && !isFalse(value)
}

func isFalse(value string) bool {
	switch strings.ToLower(value) {
	case "", "0", "false", "no", "off":
		return true
	}
	return false
}

// userFile is where git looks for one of the user's files unless configured otherwise.
func userFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return filepath.Join(os.Getenv("HOME"), ".config", "git", name)
}

func (r *Repo) configuredPath(value string) string {
	if rest, inHome := strings.CutPrefix(value, "~/"); inHome {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if value == "" || filepath.IsAbs(value) {
		return value
	}
	return filepath.Join(r.Root, value)
}
