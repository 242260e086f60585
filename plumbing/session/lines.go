package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"viberevert/plumbing/workspace"
)

func encodeLine(value any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // our own plain types always encode
	return line.Bytes()
}

// appendLine adds a line durably. It first removes a last line that was cut short.
func appendLine(name string, line []byte) error {
	file, err := workspace.OpenFile(name, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	defer file.Close()
	_, end, err := lastLine(file)
	if err == nil {
		err = file.Truncate(end)
	}
	if err == nil {
		_, err = file.Write(line)
	}
	return errors.Join(err, file.Sync())
}

// lastLine returns a file's last whole line, and where it ends. What follows is a write that was cut short.
func lastLine(file *os.File) (line []byte, end int64, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	for window := int64(4096); err == nil; window *= 8 {
		start := max(size-window, 0)
		tail := make([]byte, size-start)
		_, err = file.ReadAt(tail, start)
		tail = tail[:bytes.LastIndexByte(tail, '\n')+1]
		if before := bytes.LastIndexByte(tail[:max(len(tail)-1, 0)], '\n'); before >= 0 || start == 0 {
			return tail[before+1:], start + int64(len(tail)), err
		}
	}
	return nil, 0, err
}
