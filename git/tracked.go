package git

// Modified returns those of the tracked paths whose files differ from the index.
func (r *Repo) Modified(paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := r.plumb(append([]string{"ls-files", "--modified", "-z", "--"}, paths...)...).
		Env("GIT_LITERAL_PATHSPECS=1").Output()
	return splitNUL(out), err
}

// IgnoresUntracked reports whether a path is ignored, and not in the index.
func (r *Repo) IgnoresUntracked(path string) (bool, error) {
	err := r.plumb("check-ignore", "--quiet", "--", "./"+path).Run()
	if ExitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Tracks reports whether the index has a path.
func (r *Repo) Tracks(path string) bool {
	return r.plumb("ls-files", "--error-unmatch", "--", ":(literal)"+path).Run() == nil
}

// StagedPaths lists the files that a commit would change.
func (r *Repo) StagedPaths() ([]string, error) {
	names, err := r.Command("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z").Output()
	return splitNUL(names), err
}
