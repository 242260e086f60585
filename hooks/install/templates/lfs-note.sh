# If `git lfs install` says that this hook already exists, there is nothing to resolve:
# Git LFS is set up by then, and this hook uploads its files.
