package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// The loop device is detached at once, so that it goes away with the mount.
const mountExFAT = `
	truncate -s 64M "$1.img"
	mkfs.exfat "$1.img"
	loop=$(losetup --find --show "$1.img")
	trap 'losetup --detach "$loop"' EXIT
	mount.exfat-fuse "$loop" "$1"`

// scriptExFAT is `exfat FOLDER`: it makes the folder and mounts an empty exFAT disk on it. That disk
// ignores letter case, has coarse times, leaves a folder's times alone on a rename, and has neither
// permission bits nor symlinks. Without the right to mount one, the script is skipped.
func scriptExFAT(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: exfat FOLDER")
	}
	scriptNeed(ts, false, []string{"mkfs.exfat", "mount.exfat-fuse"})
	folder := ts.MkAbs(args[0])
	ts.Check(os.Mkdir(folder, 0o755))
	mount := exec.Command("sh", "-ec", mountExFAT, "sh", folder)
	mount.Env = append(os.Environ(), fmt.Sprintf("PATH=%s%c/usr/sbin", os.Getenv("PATH"), filepath.ListSeparator))
	if out, err := mount.CombinedOutput(); err != nil {
		ts.Value(skipKey{}).(skipper).Skip(fmt.Sprintf("cannot mount an exFAT disk: %v\n%s", err, out))
	}
	ts.Defer(func() { ts.Check(exec.Command("umount", "--lazy", folder).Run()) })
}
