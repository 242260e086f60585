package snapshot

import "viberevert/git"

// PrivatePaths lists the files that only the private store holds of a checkpoint, and so stay out of a backup.
func (o Objects) PrivatePaths(checkpoint git.ID) ([]string, error) {
	whole, err := o.ReadCheckpoint(checkpoint)
	if err != nil {
		return nil, err
	}
	public := whole.Files
	public.Private = git.ID{}
	changes, err := o.Diff(public, whole.Files)
	var paths []string
	for _, change := range changes {
		// Where git only converts a file, a checkout gives it back.
		if change.To.HasContent() && (change.To.Blob.IsZero() || change.To.Chunked) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}
