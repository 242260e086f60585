package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// noBreakSpace comes with text that was copied from a web page.
const noBreakSpace = "\u00a0"

// decodeFile fills target from a file's one document, if it has one.
func decodeFile(file string, data []byte, target any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return &Error{File: file, Syntax: true, Problem: "this is not text; save it as UTF-8"}
	}
	roots, err := documents(text)
	switch {
	case err != nil:
		err = syntaxError(file, text, err)
	case len(roots) > 1:
		err = &Error{
			File: file, Line: roots[1].Line, Problem: "a second YAML document starts here; remove the --- above it",
		}
	case len(roots) == 1:
		d := decoder{file: file}
		err = d.decode(roots[0], reflect.ValueOf(target).Elem(), "")
	}
	// A no-break space is invisible and often breaks a line other than its own, so every error points it out.
	if mistake, failed := errors.AsType[*Error](err); failed {
		if before, _, found := bytes.Cut(text, []byte(noBreakSpace)); found {
			mistake.Problem += fmt.Sprintf(" (line %d has a no-break space, which YAML does not read as a space)",
				1+bytes.Count(before, []byte("\n")))
		}
	}
	return err
}

// documents parses the documents of a YAML stream that are not empty.
func documents(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; !isNull(root) {
			roots = append(roots, root)
		}
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// syntaxError finds the line of a parser's error, and adds advice. The parser names no line, or the line
// before the enclosing block, so we look for the shortest start of the file that fails in the same way.
func syntaxError(file string, text []byte, cause error) *Error {
	lines := slices.Collect(bytes.Lines(text))
	index := sort.Search(len(lines)-1, func(last int) bool {
		_, err := documents(bytes.Join(lines[:last+1], nil))
		return err != nil && err.Error() == cause.Error()
	})
	problem := strings.TrimPrefix(cause.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	switch indent := len(lines[index]) - len(bytes.TrimLeft(lines[index], " \t")); {
	case strings.Contains(problem, "anchor"), strings.Contains(problem, "alphabetic or numeric"):
		problem = "* and & start an alias here; put the value in quotes"
	case bytes.ContainsRune(lines[index][:indent], '\t'):
		problem = "the line is indented with a tab; use spaces"
	case bytes.HasPrefix(lines[index][indent:], []byte("```")):
		problem = "this is a Markdown code fence; remove it"
	case strings.Contains(problem, "escape"):
		problem = "a backslash is special in double quotes; use single quotes"
	default:
		problem += "; check the indentation, quotes and brackets"
	}
	return &Error{File: file, Line: index + 1, Syntax: true, Problem: "not valid YAML: " + problem}
}
