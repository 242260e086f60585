package git

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Pager returns the shell command that `git diff` would page through on a terminal; "" for none.
func (r *Repo) Pager() (string, error) {
	choice, err := r.Command("config", "--type=bool-or-str", "--get-regexp", `^pager\.(diff|viberevert)$`).Line()
	if err != nil && !ExitedWith(err, 1) {
		return "", err
	}
	_, choice, _ = strings.Cut(choice[strings.LastIndexByte(choice, '\n')+1:], " ")
	args := []string{"var", "GIT_PAGER"}
	switch choice {
	case "false":
		return "", nil
	case "", "true":
	default:
		args = append([]string{"-c", "core.pager=" + choice}, args...)
	}
	pager, err := r.Command(args...).Line()
	if pager == "cat" {
		pager = ""
	}
	return pager, err
}

// ColorsDiff reports whether color.diff and color.ui ask for colour.
func (r *Repo) ColorsDiff(onTerminal bool) (bool, error) {
	if isPlainPipe := !onTerminal && os.Getenv("GIT_PAGER_IN_USE") == ""; isPlainPipe && !r.maySetColors() {
		return false, nil
	}
	answer, err := r.Command("config", "--get-colorbool", "color.diff", strconv.FormatBool(onTerminal)).Line()
	return answer == "true", err
}

// colorKeys are those that can switch colour on where git would not.
var colorKeys = []string{"color.diff", "color.ui", "diff.color"}

// maySetColors reports whether one of the colorKeys is set. It starts no process while the config is unchanged.
func (r *Repo) maySetColors() bool {
	pairs, err := r.readSettings()
	return err != nil || slices.ContainsFunc(pairs, func(pair string) bool {
		key, _, _ := strings.Cut(pair, "\n")
		return slices.Contains(colorKeys, key)
	})
}

// Color returns the escape sequence of a slot such as color.diff.new.
func (r *Repo) Color(slot, fallback string) (string, error) {
	return r.Command("config", "--get-color", slot, fallback).Line()
}
