package disk

import (
	"strings"

	"golang.org/x/sys/unix"
)

// maxAttribute is the most that Linux allows for the list of names, and for one value.
const maxAttribute = 64 << 10

// CopyAttributes gives a file the extended attributes of another, as far as
// we may. They hold Finder's tags, SELinux labels and, on Linux, the ACL.
func CopyAttributes(from, to string) {
	if size, err := unix.Llistxattr(from, nil); err != nil || size == 0 {
		return
	}
	buffer := make([]byte, maxAttribute)
	size, err := unix.Llistxattr(from, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		switch name {
		case "security.capability", "security.ima", "security.evm": // these vouch for the old content
			continue
		}
		if size, err := unix.Lgetxattr(from, name, buffer); err == nil {
			_ = unix.Lsetxattr(to, name, buffer[:size], 0) // some are the system's to set
		}
	}
}
