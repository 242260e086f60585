package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// MkdirAll makes one of our own folders, and those above it.
func MkdirAll(folder string) error { return makeFolder(folder, isShared(folder)) }

func makeFolder(folder string, shared bool) error {
	if !shared {
		return os.MkdirAll(folder, ownFolderMode)
	}
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := errors.Join(makeFolder(filepath.Dir(folder), shared), os.MkdirAll(folder, ownFolderMode)); err != nil {
		return err
	}
	_ = os.Chmod(folder, sharedFolderMode) // another user may have made it just now
	return nil
}

// OpenFile opens one of our own files with the flags of os.OpenFile, and makes it if need be.
func OpenFile(name string, flags int) (*os.File, error) {
	file, err := os.OpenFile(name, flags&^os.O_CREATE, 0)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if file, err = os.OpenFile(name, flags|os.O_CREATE, ownFileMode); err == nil && isShared(name) {
		_ = file.Chmod(sharedFileMode) // another user may have made it just now
	}
	return file, err
}

// WriteUnsynced writes one of our own files in place, where losing it to a power cut does no harm.
func WriteUnsynced(name string, data []byte) error {
	file, err := OpenFile(name, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// FileMode is the mode that one of our own files is to have.
func FileMode(file string) fs.FileMode {
	if isShared(file) {
		return sharedFileMode
	}
	return ownFileMode
}

// WriteFile replaces one of our own files whole and durably, and makes its folder.
func WriteFile(file string, data []byte) error {
	folder, mode := filepath.Dir(file), FileMode(file)
	if err := makeFolder(folder, mode == sharedFileMode); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, mode, renameio.WithTempDir(folder), renameio.IgnoreUmask())
}

// WriteJSON is WriteFile for a value.
func WriteJSON(file string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(file, append(data, '\n'))
}

// ReadJSON reads what WriteJSON wrote.
func ReadJSON(file string, value any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", file, err)
	}
	return nil
}

// ClaimFirstTime reports whether this is the first call with a name. It creates a marker
// file of that name, so that later calls report false.
func (w *Workspace) ClaimFirstTime(name string) bool {
	if _, err := os.Stat(w.SharedPath(name)); err == nil {
		return false
	}
	return WriteFile(w.SharedPath(name), nil) == nil
}
