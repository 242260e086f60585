package disk

import "time"

// Life is what a disk knows of where a file came from. Equal values compare equal.
type Life struct {
	Size  int64
	Links uint64
	// Born is zero where the disk does not keep it. A rename sets only Touched.
	Born, Written, Touched time.Time
}
