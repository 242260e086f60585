package access

import (
	"iter"
	"slices"
	"strings"
)

// name is a chain of identifiers outside strings, such as `$this->gate->allows`.
type name struct {
	text       string
	start, end int
}

func names(code string) iter.Seq[name] {
	return func(yield func(name) bool) {
		for at := 0; at < len(code); {
			end := at + 1
			if isQuote(code[at]) {
				end = endOfString(code, at)
			} else if isNameByte(code[at]) {
				if end = endOfChain(code, at); !yield(name{code[at:end], at, end}) {
					return
				}
			}
			at = end
		}
	}
}

// last is the identifier that ends the chain.
func (n name) last() string { return n.text[strings.LastIndexAny(n.text, ".:>")+1:] }

// withReceiver is the last two identifiers of the chain.
func (n name) withReceiver() string {
	receivers := strings.TrimRight(strings.TrimSuffix(n.text, n.last()), ".:>-?&")
	return n.text[strings.LastIndexAny(receivers, ".:>")+1:]
}

func endOfChain(code string, at int) int {
	for {
		at = endOfName(code, at)
		joint := 0
		for _, link := range [...]string{".", "::", "->", "?.", "&.", "?->"} {
			if strings.HasPrefix(code[at:], link) {
				joint = len(link)
			}
		}
		if joint == 0 || endOfName(code, at+joint) == at+joint {
			return at
		}
		at += joint
	}
}

func endOfName(code string, at int) int {
	for at < len(code) && isNameByte(code[at]) {
		at++
	}
	return at
}

func isQuote(b byte) bool { return b == '"' || b == '\'' || b == '`' }

// endOfString returns the offset after a string. A quote that is never closed, as in a Rust lifetime, counts
// as one character.
func endOfString(code string, start int) int {
	for at := start + 1; at < len(code); at++ {
		switch code[at] {
		case '\\':
			at++
		case code[start]:
			return at + 1
		}
	}
	return start + 1
}

// cutOutside cuts code at the first separator that is outside all brackets and strings.
func cutOutside(code string, separators ...string) (before, separator, after string) {
	depth := 0
	for at := 0; at < len(code); at++ {
		for _, separator := range separators {
			if depth == 0 && strings.HasPrefix(code[at:], separator) {
				return code[:at], separator, code[at+len(separator):]
			}
		}
		switch code[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '"', '\'', '`':
			at = endOfString(code, at) - 1
		}
	}
	return code, "", ""
}

func startsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func endsWith(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
