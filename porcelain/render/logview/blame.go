package logview

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"viberevert/plumbing/blame"
	"viberevert/plumbing/target"
	"viberevert/porcelain/render"
)

const (
	minCauseWidth = 20
	maxCauseWidth = 50
	codeWidth     = 100 // the width kept for code; only a wider terminal gives the prompts more room
)

// WriteBlame prints each line after its origin and the start of its prompt, and then the prompts in full.
func WriteBlame(out io.Writer, lines []blame.Line, width int, colors render.Colors) {
	if len(lines) == 0 {
		return
	}
	causeWidth := min(max(width-codeWidth, minCauseWidth), maxCauseWidth)
	originWidth := 0
	for _, line := range lines {
		origin, _, _ := originOf(line)
		originWidth = max(originWidth, len(origin))
	}
	numberWidth := len(strconv.Itoa(lines[len(lines)-1].Number))
	causes := map[string]string{} // a long prompt is fitted once
	for _, line := range lines {
		origin, color, cause := originOf(line)
		if causes[cause] == "" {
			causes[cause] = render.Pad(render.Fit(cause, causeWidth), causeWidth)
		}
		fmt.Fprintf(out, "%s  %s %*d  %s\n", colors.Paint(color, render.Pad(origin, originWidth)),
			colors.Paint(render.Faint, causes[cause]), numberWidth, line.Number, render.Code(line.Text))
	}
	writePrompts(out, lines, width, colors)
}

func originOf(line blame.Line) (origin, color, cause string) {
	switch line.Owner {
	case blame.User:
		return "you", render.Cyan, ""
	case blame.Commit:
		return fmt.Sprintf("%.7s", line.Commit), "", line.At.Local().Format("2006-01-02 ") + line.Author
	case blame.Unsure:
		return target.Short(line.Target) + "?", render.Red, *line.Prompt
	}
	return target.Short(line.Target), render.Yellow, *line.Prompt
}

func writePrompts(out io.Writer, lines []blame.Line, width int, colors render.Colors) {
	written := map[string]bool{}
	for _, line := range lines {
		turn := target.Short(line.SessionID)
		if line.Turn > 0 {
			turn += fmt.Sprint("@t", line.Turn)
		}
		if line.Prompt == nil || written[turn] {
			continue
		}
		written[turn] = true
		agent := render.Fit(line.Agent, maxCauseWidth)
		fmt.Fprintf(out, "\n%s  %s  %s\n",
			colors.Paint(render.Yellow, turn), line.At.Local().Format(MinuteLayout), agent)
		prompt := render.Wrap(cmp.Or(*line.Prompt, NoPrompt), max(width-2, minTextWidth), 2*promptLines)
		fmt.Fprintln(out, "> "+strings.Join(prompt, "\n> "))
	}
}
