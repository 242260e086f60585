// Package rebuildable names the output that a build or a package manager makes
// again on demand. Checkpoints skip it when git ignores it, and the gate lets
// an agent delete it.
package rebuildable

import "path"

// Folder reports whether a folder of this name holds rebuildable output.
func Folder(name string) bool {
	switch name {
	case "node_modules", "bower_components", ".pnpm-store", ".npm", ".next", ".nuxt", ".output", ".svelte-kit",
		".astro", ".angular", ".turbo", ".vite", ".parcel-cache", ".docusaurus", ".expo", "storybook-static",
		".nyc_output", ".sass-cache", ".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
		".tox", ".nox", ".eggs", "htmlcov", "target", "build", "_build", ".build", "dist", "obj", "coverage", ".cache",
		".ccache", ".gradle", "CMakeFiles", "cmake-build-debug", "cmake-build-release", ".zig-cache", "zig-out",
		".dart_tool", ".stack-work", "dist-newstyle", "Pods", "DerivedData", "_site", ".jekyll-cache":
		return true
	}
	return path.Ext(name) == ".egg-info"
}

// IgnoresItself reports whether a folder of this name comes with a .gitignore of `*`, so that projects need
// no rule for it.
func IgnoresItself(name string) bool {
	switch name {
	case ".venv", "venv", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", "htmlcov":
		return true
	}
	return false
}

// File reports whether a file of this name is compiler output or a log.
func File(name string) bool {
	switch path.Ext(name) {
	case ".o", ".a", ".so", ".ko", ".lo", ".dylib", ".dll", ".pyc", ".pyo", ".class", ".beam", ".rlib", ".gcda",
		".gcno", ".tsbuildinfo", ".log", ".DS_Store", ".eslintcache", ".coverage":
		return true
	}
	return false
}
