package git

// Mode is the type of a tree or index entry.
type Mode uint32

// The modes that git knows.
const (
	ModeTree       Mode = 0o040000
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
)

// IsFile reports whether the mode is that of a regular file.
func (m Mode) IsFile() bool { return m&0o170000 == 0o100000 }
