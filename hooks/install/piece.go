package install

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"viberevert/hooks/jsonc"
)

// piece is a part of a file that an adapter wants: where it goes, and what it says.
type piece struct {
	op
	content []string // a file's or block's text, a JSON value, or an event's hook entries
	mode    fs.FileMode
	locate  locator            // for a block
	moves   bool               // an outdated block is taken out and located anew, not replaced where it is
	verify  func(string) error // optional: checks the file's text once the piece is in it
}

// An editor handles one kind of piece in a file's text.
type editor interface {
	// find returns a hash of the piece that ignores its layout, or "" if it is absent.
	find(text string, o op) (string, error)
	put(text string, wanted piece) (string, undo, error)
	remove(text string, o op) (string, error)
}

// editorFor returns nil for an op that makes no sense.
func editorFor(o op) editor {
	replacesFile := o.Kind == backupAndWrite && o.Backup != nil
	editsBlock := o.Kind == blockInsert || o.Kind == blockReplace
	switch {
	case o.Kind == writeNew || replacesFile:
		return wholeFile{}
	case editsBlock && o.BlockID != "":
		return fencedBlock{}
	case len(o.JSONKeyPath) == 0:
		return nil
	case o.Kind == keyMerge:
		return jsonKey{}
	case o.Kind == keyDefault:
		return jsonDefault{}
	case o.Kind == tableMerge:
		return tomlTable{}
	case o.Kind == hookMerge:
		return jsonHooks{}
	}
	return nil
}

func (o *op) setFingerprint(sum string) {
	switch editorFor(*o).(type) {
	case wholeFile:
		o.FileHash = nullable(sum)
	case fencedBlock:
		o.BlockHash = nullable(sum)
	default:
		o.ValueHash = nullable(sum)
	}
}

func (o op) describe() string {
	switch {
	case o.BlockID != "":
		return "the block " + string(o.BlockID) + " in " + o.Target.Path
	case len(o.JSONKeyPath) > 0:
		return "our entry at " + o.JSONKeyPath.String() + " in " + o.Target.Path
	}
	return o.Target.Path
}

// asRefusal turns an editor's error about a file's text into a refusal.
func (o op) asRefusal(err error) error {
	if _, isRefusal := errors.AsType[*Refusal](err); isRefusal || err == nil {
		return err
	}
	return refuse(Malformed, "%s: %v; mend the file and run the command again", o.Target.Path, err)
}

// inspect reads an op's file, and finds the piece in it.
func (p *plan) inspect(o op) (f *file, fingerprint string, err error) {
	if f, err = p.readTarget(o.Target.Path); err != nil || f == nil {
		return nil, "", err
	}
	fingerprint, err = editorFor(o).find(f.text(), o)
	return f, fingerprint, o.asRefusal(err)
}

// render returns the text with the piece in it, and the op that records this.
func (wanted piece) render(text string) (edited string, done op, err error) {
	done = wanted.op
	if edited, done.Undo, err = editorFor(done).put(text, wanted); err != nil {
		return "", done, done.asRefusal(err)
	}
	if wanted.verify != nil {
		if err := wanted.verify(edited); err != nil {
			return "", done, done.asRefusal(err)
		}
	}
	fingerprint, err := editorFor(done).find(edited, done)
	done.setFingerprint(fingerprint)
	return edited, done, done.asRefusal(err)
}

// put makes a piece present. recorded is the zero op unless the registry knows the piece.
// The result is nil for a piece that is left to the user.
func (p *plan) put(wanted piece, recorded op) (*op, error) {
	if name, isHook := hookName(wanted.op); isHook {
		return p.putHook(name, recorded)
	}
	f, found, err := p.inspect(wanted.op)
	if err != nil {
		return nil, err
	}
	if userHasSetIt := found != "" && recorded.Kind == ""; userHasSetIt && wanted.Kind == keyDefault {
		return nil, nil
	}
	edited, done, err := wanted.render(f.text())
	if err != nil {
		return nil, err
	}
	done.Undo.CreatedFile = f == nil
	if recorded.Kind == backupAndWrite {
		done.Kind, done.Backup = recorded.Kind, recorded.Backup
	}
	if found != "" || recorded.Undo.CreatedFile {
		done.Undo = recorded.Undo
	}
	if found == done.fingerprint() {
		return &done, nil
	}
	isOurs := found == recorded.fingerprint() || writtenByEarlierRelease(found)
	if found != "" && !isOurs {
		if err := p.overwriteForeign(&done, f, recorded.Kind != ""); err != nil {
			return nil, err
		}
	}
	if wanted.moves && found != "" {
		if edited, done.Undo, err = wanted.move(f.text(), done); err != nil {
			return nil, err
		}
	}
	mode := wanted.mode
	if f != nil {
		mode = f.Mode
	} else if p.forUser() { // the agent may later keep its keys there
		mode = privateMode
	}
	return &done, p.write(p.pathOf(done.Target.Path), &file{Data: []byte(edited), Mode: mode})
}

// move takes the present block out of the text, and puts the wanted one where a new block would go.
func (wanted piece) move(text string, present op) (string, undo, error) {
	without, err := editorFor(present).remove(text, present)
	if err != nil {
		return "", undo{}, present.asRefusal(err)
	}
	edited, done, err := wanted.render(without)
	done.Undo.CreatedFile = present.Undo.CreatedFile
	return edited, done.Undo, err
}

// overwriteForeign prepares to overwrite text that somebody else wrote. It refuses, or with force plans a backup.
func (p *plan) overwriteForeign(done *op, f *file, recorded bool) error {
	foreign := done.Kind == writeNew && !recorded && !strings.Contains(f.text(), fileSignature)
	switch {
	case foreign && !p.force:
		return refuse(ForeignWorkflow, "%s is not ours; --force-reinstall replaces it and keeps a backup",
			done.Target.Path)
	case !p.force:
		return driftOnInstall(done.describe())
	}
	backup, err := p.backUp(p.pathOf(done.Target.Path))
	if foreign {
		kept := placeIn("backups", filepath.Base(backup))
		done.Kind, done.Backup = backupAndWrite, &kept
	}
	return err
}

func driftOnInstall(what string) error {
	return refuse(ContentDrift, "%s is not as we wrote it; --force-reinstall overwrites it and keeps a backup", what)
}

// allowRemovingEdited prepares to remove a piece that somebody edited. It refuses, or with force plans a backup.
func (p *plan) allowRemovingEdited(what, path string) error {
	if !p.force {
		return refuse(ContentDrift, "%s was edited; `uninstall --force` removes it and keeps a backup", what)
	}
	_, err := p.backUp(path)
	return err
}

// remove takes a recorded piece out, together with what was added around it.
func (p *plan) remove(o op) error {
	if name, isHook := hookName(o); isHook {
		return p.removeHook(name, o)
	}
	path := p.pathOf(o.Target.Path)
	f, found, err := p.inspect(o)
	if err != nil {
		return err
	}
	if found != "" && found != o.fingerprint() && o.Kind != keyDefault {
		if err := p.allowRemovingEdited(o.describe(), path); err != nil {
			return err
		}
	}
	if o.Kind == backupAndWrite {
		return p.restoreBackup(o)
	}
	if f == nil {
		return nil
	}
	edited, err := editorFor(o).remove(f.text(), o)
	if err != nil {
		return o.asRefusal(err)
	}
	isOurFile := o.Undo.CreatedFile || o.Kind == writeNew
	if edited == "" && isOurFile {
		return p.write(path, nil)
	}
	return p.write(path, &file{Data: []byte(edited), Mode: f.Mode})
}

func (p *plan) restoreBackup(o op) error {
	backup := filepath.Join(p.backupDir(), filepath.Base(o.Backup.Path))
	original, err := p.read(backup)
	if err != nil {
		return err
	}
	if original == nil && !p.force {
		return refuse(BackupMissing, "the backup of the earlier %s is in the clone that replaced it; "+
			"--force removes ours without restoring it", o.Target.Path)
	}
	return errors.Join(p.write(p.pathOf(o.Target.Path), original), p.write(backup, nil))
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func jsonPiece(kind opKind, target string, path jsonc.Path, values ...string) piece {
	return piece{
		op: op{Kind: kind, Target: placeIn("repo", target), JSONKeyPath: path}, content: values, mode: plainMode,
	}
}
