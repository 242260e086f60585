//go:build !linux

package resident

import (
	"errors"
	"os"
	"time"
)

// Only Linux has abstract sockets, so elsewhere no resident starts.

func connect(string) (*os.File, error)        { return nil, errors.ErrUnsupported }
func listen(string) (*os.File, error)         { return nil, errors.ErrUnsupported }
func accept(*os.File) (*os.File, error)       { return nil, errors.ErrUnsupported }
func isReadable(*os.File, time.Duration) bool { return false }
func dropInherited(...int)                    {}
