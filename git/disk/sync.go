package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Send hands a file or a folder to the drive. It survives a power cut once Flush has followed.
func Send(file *os.File) error {
	for {
		if err := unix.Fsync(int(file.Fd())); !errors.Is(err, unix.EINTR) {
			return os.NewSyscallError("sync "+file.Name(), err)
		}
	}
}

// SendFolder is Send for the names in a folder.
func SendFolder(name string) error {
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(Send(folder), folder.Close())
}

// Flush makes all that was sent to a folder's drive durable. It is slow, so one serves many files.
func Flush(folder string) error {
	if fsyncFlushes {
		return nil
	}
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
