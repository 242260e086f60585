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
