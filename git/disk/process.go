package disk

// Process is a running program.
type Process struct {
	Arguments []string
	// Folder leads to where it runs. It is empty, like Environment, where the system does not tell us.
	Folder      string
	Environment []string
}
