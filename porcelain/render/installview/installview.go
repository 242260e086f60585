// Package installview prints what the installers did.
package installview

import (
	"fmt"
	"io"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"viberevert/hooks/install"
	"viberevert/porcelain/render"
	"viberevert/rules/secrets"
)

// Result prints an adapter's bracket line, and below it its notes or a dry run's diffs.
func Result(w io.Writer, result install.Result) {
	text := result.Text
	if result.Status == install.Refused {
		text = string(result.Code) + ": " + text
	}
	fmt.Fprintf(w, "[%s: %s: %s]\n", result.Status, result.Adapter, render.Line(text))
	if result.Status == install.Applicable {
		for _, change := range result.Files {
			writeDiff(w, change)
		}
	}
	Notes(w, result.Outcome)
}

// Notes prints what the user should know, or still has to do.
func Notes(w io.Writer, outcome install.Outcome) {
	for _, note := range outcome.Notes {
		fmt.Fprintf(w, "  %s\n", render.Line(note))
	}
}

func writeDiff(w io.Writer, change install.FileChange) {
	oldName, oldText := side("a/", change.Path, change.Before)
	newName, newText := side("b/", change.Path, change.After)
	_, patch, _ := strings.Cut(string(diff.Diff(oldName, oldText, newName, newText)), "\n")
	for line := range strings.Lines(patch) {
		fmt.Fprintf(w, "  %s\n", render.Code(strings.TrimRight(line, "\r\n")))
	}
}

// side returns one side of a diff, with secrets masked: the settings next to ours often hold other servers' keys.
func side(prefix, path string, text *string) (name string, masked []byte) {
	if text == nil {
		return "/dev/null", nil
	}
	return prefix + path, []byte(secrets.Mask(*text))
}
