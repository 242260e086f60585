package odb

import (
	"bufio"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// inflater is kept for the next object, since making one costs more than reading a small tree.
type inflater struct {
	input  *bufio.Reader
	stream io.ReadCloser
	start  io.ReadCloser // reads the start of a stream, without its checksum
}

var inflaters = sync.Pool{New: func() any { return &inflater{input: bufio.NewReaderSize(nil, 32<<10)} }}

// inflatesWhole fails unless a loose object's file is a complete zlib stream.
func inflatesWhole(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	i := inflaters.Get().(*inflater)
	defer inflaters.Put(i)
	i.input.Reset(file)
	if used, isUsed := i.stream.(zlib.Resetter); isUsed {
		err = used.Reset(i.input, nil)
	} else {
		i.stream, err = zlib.NewReader(i.input)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, i.stream)
	}
	return err
}
