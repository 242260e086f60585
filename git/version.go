package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrTooOld reports a git that lacks commands which we need.
var ErrTooOld = errors.New("viberevert needs git 2.30 or later; upgrade git, or put a newer one first on PATH")

// oldestVersion is that of Debian 11. No command of this package may need a later one.
var oldestVersion = []int{2, 30}

// Version asks git for its version, such as "2.39.5". It fails with ErrTooOld for one that we cannot work with.
func Version() (string, error) {
	line, err := newCmd("/", unscopedEnv(), "version").Line()
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(line, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("`git version` printed %q, which is no version; check which git is on PATH", line)
	}
	if slices.Compare([]int{major, minor}, oldestVersion) < 0 {
		return "", fmt.Errorf("this is git %s, and %w", version, ErrTooOld)
	}
	return version, nil
}
