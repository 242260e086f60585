package test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeBlock       = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan        = regexp.MustCompile("`[^`\n]*`")
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ +(.*\S)`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	if len(pages) == 0 {
		t.Fatal("docs has no pages")
	}
	for _, page := range append(pages, filepath.Join(projectRoot, "README.md")) {
		text := codeSpan.ReplaceAllString(readProse(t, page), "")
		for _, match := range markdownLink.FindAllStringSubmatch(text, -1) {
			link := match[1]
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(page), link)
			} else if hasAnchor && !anchorsOf(readProse(t, target))[anchor] {
				t.Errorf("%s links to %s, which has no such heading", filepath.Base(page), link)
			}
		}
	}
}

// readProse reads a page without its code blocks, in which a # begins a comment.
func readProse(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchorsOf names the headings as GitHub does, which numbers the repeated ones.
func anchorsOf(prose string) map[string]bool {
	anchors := map[string]bool{}
	for _, match := range markdownHeading.FindAllStringSubmatch(prose, -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := name
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", name, n)
		}
		anchors[anchor] = true
	}
	return anchors
}
