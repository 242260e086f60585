// Package bom deals with the byte-order mark that some editors put before UTF-8 text.
package bom

import "strings"

// Mark is the byte-order mark in UTF-8.
const Mark = "\ufeff"

// Trim returns the text without a leading mark.
func Trim[T string | []byte](text T) T {
	if len(text) >= len(Mark) && string(text[:len(Mark)]) == Mark {
		return text[len(Mark):]
	}
	return text
}

// PlainText returns the text without a leading mark, and with LF in place of each CRLF.
func PlainText(text string) string { return strings.ReplaceAll(Trim(text), "\r\n", "\n") }
