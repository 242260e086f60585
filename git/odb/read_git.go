package odb

import (
	"errors"
	"slices"

	"viberevert/git"
)

// gitReader reads SHA-256 objects, which libgit2 1.5 cannot. Git chooses among the copies itself.
type gitReader struct{ process *git.CatFile }

func (r gitReader) view(id git.ID, at place, use func(Type, []byte)) error {
	// For a loose object that inflates to less than its header says, git would
	// send too little and then wait for the next question.
	if at.isLoose() {
		if err := inflatesWhole(at.file); err != nil {
			return err
		}
	}
	header, data, err := r.process.Read(id)
	if err != nil {
		return err
	}
	kind := typeNamed(header.Type)
	if Hash(id.Format(), kind, data) != id {
		return errors.New("its content does not match its id")
	}
	use(kind, data)
	return nil
}

func (r gitReader) header(id git.ID, _ place) (Type, int64, error) {
	header, err := r.process.Header(id)
	return typeNamed(header.Type), header.Size, err
}

func (r gitReader) close() { r.process.Close() }

func typeNamed(name string) Type { return Type(max(slices.Index(typeNames, name), 0)) }
