package shellloop

import (
	"fmt"
	"strings"
)

// split cuts a line into words at blanks. Single quotes are literal. Inside
// double quotes a backslash escapes a quote or a backslash; elsewhere it is ordinary.
func split(line string) ([]string, error) {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		c := line[i]
		isEscape := strings.HasPrefix(line[i:], `\"`) || strings.HasPrefix(line[i:], `\\`)
		isQuote := c == '"' || c == '\''
		isBlank := c == ' ' || c == '\t'
		switch {
		case quote == '"' && isEscape:
			i++
			word = append(word, line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && isQuote:
			quote = c
			inWord = true
		case quote != 0 || !isBlank:
			word = append(word, c)
			inWord = true
		case inWord:
			words = append(words, string(word))
			word, inWord = word[:0], false
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("the quote %c is not closed, so the line was not run", quote)
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}
