package secrets

// skip moves forward over at most limit bytes of a class.
func skip(text []byte, at, limit int, class func(byte) bool) int {
	for end := min(len(text), at+limit); at < end && class(text[at]); {
		at++
	}
	return at
}

// skipBack moves backward over at most limit bytes of a class.
func skipBack(text []byte, at, limit int, class func(byte) bool) int {
	for start := max(0, at-limit); at > start && class(text[at-1]); {
		at--
	}
	return at
}

func isLower(b byte) bool      { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool      { return 'A' <= b && b <= 'Z' }
func isDigit(b byte) bool      { return '0' <= b && b <= '9' }
func isAlnum(b byte) bool      { return isLower(b|0x20) || isDigit(b) }
func isWordByte(b byte) bool   { return isAlnum(b) || b == '_' }
func isNameByte(b byte) bool   { return isWordByte(b) || b == '.' || b == '-' }
func isBase64Byte(b byte) bool { return isAlnum(b) || b == '+' || b == '/' }
func isQuote(b byte) bool      { return b == '"' || b == '\'' || b == '`' }

func isTokenByte(b byte) bool {
	return isNameByte(b) || b == '+' || b == '/' || b == '=' || b == '~' || b == '%' || b == ':' ||
		b == '@' || b == '\\'
}
