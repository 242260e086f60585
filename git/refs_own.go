package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"viberevert/git/disk"
)

// ownReason is what the reflog says of our updates.
const ownReason = "viberevert"

// Signature is the tool's own name and a time, as commits and reflogs have them.
func Signature(at time.Time) string {
	return fmt.Sprintf("viberevert <viberevert@localhost> %d +0000", at.Unix())
}

// SetOwnRefs durably sets refs that no other program writes, one after the other. The caller holds our lock. Where it
// safely can, it writes the refs' files itself, since starting git would double the cost of a step.
func (r *Repo) SetOwnRefs(updates ...RefUpdate) error {
	for _, update := range updates {
		if r.writeLooseRef(update) != nil {
			return r.UpdateRefs(ownReason, updates...)
		}
	}
	return nil
}

var errNeedsGit = errors.New("only git can set this ref")

// writeLooseRef writes a ref's file without git. It fails where git is needed: for our very first ref,
// for a new reflog, for a deletion or a conditional update, and with a reftable.
func (r *Repo) writeLooseRef(update RefUpdate) error {
	isPlainUpdate := !update.To.IsZero() && update.From == nil
	if exists(filepath.Join(r.CommonDir, reftableList)) || !isPlainUpdate {
		return errNeedsGit
	}
	file := filepath.Join(r.CommonDir, update.Name)
	// Git has put the umask and core.sharedRepository into the mode of this folder.
	model, err := os.Stat(filepath.Dir(filepath.Dir(file)))
	if err != nil {
		return err
	}
	// Git removes the folder once it has packed all refs in it.
	if os.Mkdir(filepath.Dir(file), model.Mode()) == nil {
		_ = os.Chmod(filepath.Dir(file), model.Mode()) // not every file system has modes
	}
	content := update.To.String() + "\n"
	before, _ := os.ReadFile(file) // it may be new, or packed
	if string(before) != content {
		if update.Logged {
			err = r.appendToReflog(update, before)
		}
		if err == nil {
			err = r.replaceDurably(file, content, model.Mode()&0o666)
		}
	}
	// `git pack-refs` locks a ref, sees that it has the packed value, and deletes the file. If we came in
	// between, either the lock is still there or the file is gone. Taking no lock, we never leave one behind.
	isLocked := exists(file + ".lock")
	after, _ := os.ReadFile(file)
	mayHaveRaced := isLocked || string(after) != content
	if err != nil || mayHaveRaced {
		return errNeedsGit
	}
	return nil
}

// exists does not follow a symlink at the end of the path.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (r *Repo) appendToReflog(update RefUpdate, before []byte) error {
	previous, err := ParseID(string(before[:max(0, len(before)-1)]))
	if err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(r.CommonDir, "logs", update.Name), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(log, "%s %s %s\t%s\n", previous, update.To, Signature(time.Now()), ownReason)
	return errors.Join(err, log.Close())
}

// replaceDurably writes its draft outside refs/, where git would take it for a ref.
func (r *Repo) replaceDurably(file, content string, mode os.FileMode) error {
	name := filepath.Join(r.CommonDir, "viberevert", "new-ref")
	_ = os.Remove(name) // only a kill leaves one
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_ = draft.Chmod(mode) // not every file system has modes
	_, err = draft.WriteString(content)
	if err = errors.Join(err, disk.Send(draft), disk.Flush(r.CommonDir), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(name, file); err != nil {
		return err
	}
	return disk.SendFolder(filepath.Dir(file))
}
