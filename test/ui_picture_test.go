package test

import (
	"flag"
	"fmt"
	"html"
	"os"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

var picturePath = flag.String("picture", "", "write the browser's screen to this SVG `file`")

const loginBefore = `import { findUser } from "./users.js"

export async function login(request) {
  const user = await findUser(request.email)
  if (!user.accepts(request.password)) {
    throw new Error("wrong password")
  }
  return startSession(user)
}
`

// TestUIPicture plays a morning's work. `make picture` keeps its screen for the README.
func TestUIPicture(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.write("src/login.js", loginBefore)
	d.git("add", ".")
	d.git("commit", "-qm", "Add the login")
	d.agent("older", "prompt", "Describe the API")
	d.edit("older", "docs/api.md", "# API\n")
	d.agent("older", "end")

	d.agent("now", "prompt", "Add a request id to each log line")
	d.edit("now", "src/id.js", "export const id = () =>\n  crypto.randomUUID()\n")
	d.edit("now", "src/log.js",
		"import { id } from \"./id.js\"\n\nexport const log = (text) =>\n  console.log(id(), text)\n")
	d.agent("now", "bash", "git add src; git commit -qm 'Add request ids'")
	d.agent("now", "stop")
	d.write("sub/notes.txt", "first\nAsk about Redis.\n")
	d.agent("now", "prompt", "Keep sessions in Redis, not in Postgres")
	d.edit("now", "src/login.js", strings.NewReplacer(
		"users.js\"\n", "users.js\"\nimport { redis } from \"./redis.js\"\n",
		"  return startSession(user)\n",
		"  const key = crypto.randomUUID()\n  await redis.set(key, user.id, { EX: 3600 })\n  return key\n",
	).Replace(loginBefore))
	d.edit("now", "migrations/7.sql", "DROP TABLE sessions;\n")
	_, _, _ = d.try("AGENT=now", hookEvent, "announce", "git push --force") // it is blocked

	s := d.onScreen(118, 29, "ui")
	s.see(`2 files \+5 -1`, `high Table dropped`, `redis.set`, `blocked`, `Describe the API`, `you sub/notes.txt +\+1`,
		`Write migrations/7.sql +!! \+1`, browsing)
	if *picturePath != "" {
		d.check(os.WriteFile(*picturePath, []byte(picture(s.cells)), 0o644))
	}
}

const (
	cellWidth, cellHeight, pictureMargin = 8.4, 17.0, 12.0
	paper, ink                           = "#16181d", "#d7dae0"
)

var pictureColors = map[ansi.BasicColor]string{
	ansi.Red: "#f47067", ansi.Green: "#7ee787", ansi.Yellow: "#e3b341", ansi.Cyan: "#6cd0e0",
}

// picture draws each word at its own cell, so that the columns hold in any font.
func picture(cells *vt.Emulator) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" font-size="14" `+
		`font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">`+
		`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`,
		cellWidth*float64(cells.Width())+2*pictureMargin, cellHeight*float64(cells.Height())+2*pictureMargin, paper)
	for y := range cells.Height() {
		svg.WriteString("\n")
		for x := 0; x < cells.Width(); {
			first, text, count := cells.CellAt(x, y), "", 0
			for ; x+count < cells.Width() && isSameRun(first, cells.CellAt(x+count, y)); count++ {
				text += cells.CellAt(x+count, y).Content
			}
			svg.WriteString(drawRun(x, y, count, text, first.Style))
			x += count
		}
	}
	return svg.String() + "\n</svg>\n"
}

func isSameRun(a, b *uv.Cell) bool {
	isText := func(cell *uv.Cell) bool { return cell.Content > " " && cell.Content <= "~" }
	areText := isText(a) && isText(b)
	areAlike := areText || a.Content == b.Content
	return areAlike && a.Style.Equal(&b.Style)
}

func drawRun(column, row, count int, text string, style uv.Style) (svg string) {
	x, y := pictureMargin+cellWidth*float64(column), pictureMargin+cellHeight*float64(row)
	width, color, looks := cellWidth*float64(count), ink, ""
	if basic, isSet := style.Fg.(ansi.BasicColor); isSet {
		color = pictureColors[basic]
	}
	if style.Attrs&uv.AttrReverse != 0 {
		svg = fmt.Sprintf(`<rect x="%.1f" y="%.0f" width="%.1f" height="%.0f" fill="%s"/>`,
			x, y, width+0.5, cellHeight, color)
		color = paper
	}
	if style.Attrs&uv.AttrBold != 0 {
		looks += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrFaint != 0 {
		looks += ` opacity=".55"`
	}
	if strings.TrimSpace(text) == "" {
		return svg
	}
	return svg + fmt.Sprintf(`<text x="%.1f" y="%.0f" textLength="%.1f" fill="%s"%s>%s</text>`,
		x, y+cellHeight-4, width, color, looks, html.EscapeString(text))
}
