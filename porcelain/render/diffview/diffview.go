// Package diffview prints changed files the way `git diff` does.
package diffview

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/porcelain/render"
	"viberevert/rules/secrets"
)

const contextLines = 3

// Palette holds escape sequences. The zero value prints no colour.
type Palette struct {
	Meta, Fragment, Old, New string
}

// ReadPalette follows git's settings.
func ReadPalette(repo *git.Repo) (palette Palette, err error) {
	var errs [4]error
	palette.Meta, errs[0] = repo.Color("color.diff.meta", "bold")
	palette.Fragment, errs[1] = repo.Color("color.diff.frag", "cyan")
	palette.Old, errs[2] = repo.Color("color.diff.old", "red")
	palette.New, errs[3] = repo.Color("color.diff.new", "green")
	return palette, cmp.Or(errs[:]...)
}

// IsColored reports whether the palette has any colour.
func (p Palette) IsColored() render.Colors { return p != Palette{} }

// View prints one set of files.
type View struct {
	Set     *changes.Set
	Palette Palette
	// Escape shows control characters in the lines as text, as a terminal needs it.
	Escape bool
	// Env, if set, has further secrets to hide.
	Env *changes.EnvSecrets
	// Words marks the changed words, not whole lines.
	Words bool
	// Masked lists, after Patch, the files in which a secret was hidden.
	Masked []string
}

// NameStatus prints a letter and a path for each file.
func (v *View) NameStatus(w io.Writer) {
	for _, file := range v.Set.Files {
		if file.Status == changes.Renamed {
			fmt.Fprintf(w, "R%03d\t%s\t%s\n", file.Similarity, quote(file.PreviousPath), quote(file.Path))
		} else {
			fmt.Fprintf(w, "%c\t%s\n", file.Status, quote(file.Path))
		}
	}
}

// NameOnly prints a path for each file.
func (v *View) NameOnly(w io.Writer) {
	for _, file := range v.Set.Files {
		fmt.Fprintln(w, quote(file.Path))
	}
}

// Patch prints a diff that `git apply` accepts, unless a secret was hidden in it.
func (v *View) Patch(w io.Writer) error {
	for _, file := range v.Set.Files {
		parts := []changes.File{file}
		if file.Status == changes.TypeChanged {
			parts = []changes.File{
				{Path: file.Path, From: file.From, Withheld: file.Withheld},
				{Path: file.Path, To: file.To, Withheld: file.Withheld},
			}
		}
		for _, part := range parts {
			if err := v.filePatch(w, part); err != nil {
				return fmt.Errorf("%s: %w", file.Path, err)
			}
		}
	}
	return nil
}

func (v *View) filePatch(w io.Writer, file changes.File) (err error) {
	var hunks string
	var binary bool
	if file.From.ID != file.To.ID || file.Withheld != "" {
		hunks, binary, err = v.MaskedHunks(file)
	}
	if differsOnlyInBlanks := hunks == "" && !binary && onlyLinesDiffer(file); differsOnlyInBlanks {
		return err
	}
	before, after := quote("a/"+cmp.Or(file.PreviousPath, file.Path)), quote("b/"+file.Path)
	v.paint(w, v.Palette.Meta, "diff --git "+before+" "+after)
	for _, line := range headerLines(file) {
		v.paint(w, v.Palette.Meta, line)
	}
	if file.From.Mode == 0 {
		before = "/dev/null"
	} else if file.To.Mode == 0 {
		after = "/dev/null"
	}
	if binary {
		fmt.Fprintf(w, "Binary files %s and %s differ\n", before, after)
	}
	if hunks == "" {
		return err
	}
	v.paint(w, v.Palette.Meta, "--- "+before+tabIfSpaced(before))
	v.paint(w, v.Palette.Meta, "+++ "+after+tabIfSpaced(after))
	if v.Words {
		return v.words(w, hunks)
	}
	v.Hunks(w, hunks)
	return nil
}

func onlyLinesDiffer(file changes.File) bool {
	return file.Status == changes.Modified && file.From.Mode == file.To.Mode
}

// Hunks prints the hunks of one file in colour.
func (v *View) Hunks(w io.Writer, hunks string) {
	colors := map[byte]string{'@': v.Palette.Fragment, '-': v.Palette.Old, '+': v.Palette.New}
	for line := range strings.Lines(hunks) {
		v.paint(w, colors[line[0]], v.escaped(strings.TrimSuffix(line, "\n")))
	}
}

func (v *View) escaped(line string) string {
	if v.Escape {
		return render.Code(line)
	}
	return line
}

// MaskedHunks compares a file's lines, with its secrets hidden.
func (v *View) MaskedHunks(file changes.File) (hunks string, binary bool, err error) {
	if file.Withheld != "" {
		return "", true, nil
	}
	text, err := v.Set.Text(file)
	if err != nil {
		return "", false, err
	}
	if hunks, err = text.Hunks(contextLines); err != nil || hunks == "" {
		return "", text.Binary, err
	}
	masked := MaskHunks(file.Path, text, hunks, v.Env.Around(file.Path)...)
	if masked != hunks {
		v.Masked = append(v.Masked, file.Path)
	}
	return masked, false, nil
}

// MaskHunks hides the secrets of both sides of a file wherever they show in its
// hunks. The whole sides are searched, since a hunk may show only the middle of a key.
func MaskHunks(path string, text changes.Text, hunks string, known ...string) string {
	const shortestPiece = 4
	var pairs []string
	for _, side := range [][]byte{text.Before, text.After} {
		for _, match := range secrets.Scan(path, side) {
			for piece := range strings.Lines(string(side[match.Start:match.End])) {
				if piece = strings.TrimSpace(piece); len(piece) >= shortestPiece {
					pairs = append(pairs, piece, secrets.Redacted)
				}
			}
		}
	}
	for _, value := range known {
		pairs = append(pairs, value, secrets.Redacted)
	}
	if len(pairs) == 0 {
		return hunks
	}
	replacer := strings.NewReplacer(pairs...)
	var masked strings.Builder
	for line := range strings.Lines(hunks) {
		masked.WriteString(line[:1] + replacer.Replace(line[1:]))
	}
	return masked.String()
}

func headerLines(file changes.File) (lines []string) {
	mode := ""
	switch {
	case file.From.Mode == 0:
		lines = append(lines, fmt.Sprintf("new file mode %o", file.To.Mode))
	case file.To.Mode == 0:
		lines = append(lines, fmt.Sprintf("deleted file mode %o", file.From.Mode))
	case file.From.Mode != file.To.Mode:
		lines = append(lines, fmt.Sprintf("old mode %o", file.From.Mode), fmt.Sprintf("new mode %o", file.To.Mode))
	default:
		mode = fmt.Sprintf(" %o", file.To.Mode)
	}
	if file.Status == changes.Renamed {
		lines = append(lines, fmt.Sprintf("similarity index %d%%", file.Similarity),
			"rename from "+quote(file.PreviousPath), "rename to "+quote(file.Path))
	}
	if file.From.ID != file.To.ID {
		lines = append(lines, fmt.Sprintf("index %.7s..%.7s%s", file.From.ID, file.To.ID, mode))
	}
	return lines
}

func (v *View) paint(w io.Writer, color, line string) {
	fmt.Fprintln(w, colored(color, line))
}

func colored(color, text string) string { return render.Colors(true).Paint(color, text) }

// tabIfSpaced returns the tab that tells patch(1) where a name with a space ends.
func tabIfSpaced(name string) string {
	if strings.Contains(name, " ") {
		return "\t"
	}
	return ""
}

// quote writes a path as git does with core.quotePath off, and escapes what could mislead in a terminal.
func quote(path string) string {
	if render.Line(path) == path && !strings.ContainsAny(path, `"\`) {
		return path
	}
	quoted := []byte{'"'}
	for _, b := range []byte(path) {
		if i := strings.IndexByte("\a\b\t\n\v\f\r\"\\", b); i >= 0 {
			quoted = append(quoted, '\\', `abtnvfr"\`[i])
		} else if b < ' ' || b > '~' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}
