package manual

import (
	"fmt"
	"strings"
)

// roff is the source of one page, in the man macros.
type roff struct{ strings.Builder }

func newRoff(name, summary, version string) *roff {
	r := &roff{}
	fmt.Fprintf(r, ".TH %s 1 \"\" \"viberevert %s\" \"Git Manual\"\n.nh\n.ad l\n",
		escape(strings.ToUpper(name)), version)
	r.section("NAME")
	r.line(name + " - " + summary)
	return r
}

// escape keeps roff from reading text as requests, and from turning the
// hyphens and quotes of a command into typographic ones.
func escape(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`).
		Replace(text)
}

func (r *roff) section(title string) { fmt.Fprintf(r, ".SH %s\n", title) }

func (r *roff) subsection(title string) { fmt.Fprintf(r, ".SS %s\n", escape(title)) }

func (r *roff) line(text string) {
	if strings.HasPrefix(text, ".") {
		r.WriteString(`\&`)
	}
	r.WriteString(escape(text) + "\n")
}

// paragraphs writes text that blank lines divide. An indented line keeps its own line.
func (r *roff) paragraphs(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		r.WriteString(".PP\n")
		for line := range strings.SplitSeq(paragraph, "\n") {
			if strings.HasPrefix(line, " ") {
				r.verbatim(line)
			} else {
				r.line(line)
			}
		}
	}
}

func (r *roff) verbatim(lines ...string) {
	r.WriteString(".nf\n")
	for _, line := range lines {
		r.line(line)
	}
	r.WriteString(".fi\n")
}

// item writes an entry of a list: a bold term, its argument, and indented text.
func (r *roff) item(term, argument, text string) {
	fmt.Fprintf(r, ".TP\n\\fB%s\\fR%s\n", escape(term), escape(argument))
	r.line(text)
}
