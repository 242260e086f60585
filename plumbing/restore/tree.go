package restore

import (
	"strings"

	"viberevert/plumbing/snapshot"
)

// tree has nodes by their paths.
type tree map[string]snapshot.Node

type folderLister interface {
	At(name string) (snapshot.Entry, error)
	List(folder string) ([]snapshot.Entry, error)
}

// readTree returns a path with all that is below it.
func readTree(state folderLister, root string) (tree, error) {
	top, err := state.At(root)
	if err != nil || top.Kind == snapshot.Absent {
		return nil, err
	}
	nodes := tree{root: top.Node}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		entries, err := state.List(queue[0])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := queue[0] + "/" + entry.Name
			if entry.Kind != snapshot.Absent {
				nodes[name] = entry.Node
			}
			if entry.Kind == snapshot.Folder {
				queue = append(queue, name)
			}
		}
	}
	return nodes, nil
}

func isTrackedFile(node snapshot.Node) bool {
	return node.HasContent() && node.Class == snapshot.Tracked
}

func isWithin(name, root string) bool {
	rest, hasPrefix := strings.CutPrefix(name, root)
	return hasPrefix && strings.HasPrefix(rest+"/", "/")
}
