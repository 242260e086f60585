package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// UserDir returns the folder of the user's own settings.
func (a *Agent) UserDir() string {
	if moved := folderIn(a.UserFolderEnv); moved != "" {
		return moved
	}
	if parent := folderIn(a.UserParentEnv); parent != "" {
		return filepath.Join(parent, filepath.Base(a.UserFolder))
	}
	return filepath.Join(os.Getenv("HOME"), a.UserFolder)
}

// folderIn returns the absolute path that a variable names, or "".
func folderIn(variable string) string {
	if os.Getenv(variable) == "" {
		return ""
	}
	folder, _ := filepath.Abs(os.Getenv(variable)) // it fails only for a relative path in a folder that is gone
	return folder
}

// UserHooksPath is where the installer puts the hooks that run in every project.
func (a *Agent) UserHooksPath() string { return filepath.Join(a.UserDir(), a.UserHooksFile) }

// UserMCPPaths lists the user's files that may hold MCP servers. The installer picks one as for MCPFiles.
func (a *Agent) UserMCPPaths() (paths []string) {
	if a.userMCPPath != nil {
		return []string{a.userMCPPath()}
	}
	for _, name := range a.UserMCPFiles {
		paths = append(paths, filepath.Join(a.UserDir(), name))
	}
	return paths
}

// OnMachine reports whether the user has the agent: its settings, or one of its programs.
func (a *Agent) OnMachine() bool {
	if _, err := os.Stat(a.UserDir()); err == nil {
		return true
	}
	return slices.ContainsFunc(a.Programs, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
}
