package git

// CheckConnected fails if an object is missing that a ref, a reflog or an index needs. It walks the whole history.
func (r *Repo) CheckConnected() error {
	// With --missing=allow-promisor, a newer git passes over every missing commit.
	return r.plumb("rev-list", "--quiet", "--objects", "--exclude-promisor-objects",
		"--all", "--reflog", "--indexed-objects").Run()
}

// RefreshIndex brings the index's stat data up to date, after all files were written anew.
func (r *Repo) RefreshIndex() error {
	refresh := r.plumb("-c", keepSparseFlags, "update-index", "-q", "--unmerged", "--ignore-missing", "--refresh")
	return refresh.unkillable(r).Run()
}
