package install

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"viberevert/hooks/jsonc"
)

// manager is a program that owns a repository's git hooks.
type manager struct {
	key, name string
	files     []string // any of these shows that it is in use
}

func husky() manager { return manager{HuskyKey, "Husky", []string{".husky"}} }

func lefthook() manager {
	return manager{"lefthook", "Lefthook", append(LefthookConfigs(""), LefthookConfigs("-local")...)}
}

// hookManager returns nil for a repository that has none.
func (p *plan) hookManager() (*manager, error) {
	for _, m := range []manager{husky(), lefthook()} {
		if used, err := p.uses(m); used || err != nil {
			return &m, err
		}
	}
	return nil, nil
}

func (p *plan) require(m manager) error {
	used, err := p.uses(m)
	if err == nil && !used {
		return skip("this repository does not use " + m.name)
	}
	return err
}

func (p *plan) uses(m manager) (bool, error) {
	manifest, err := p.packageJSON()
	if err != nil {
		return false, err
	}
	found := len(p.present(m.files)) > 0 || manifest.Get(m.key).Exists()
	for _, section := range []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"} {
		for name := range manifest.Get(section).Map() {
			found = found || name == m.key || strings.HasPrefix(name, "@evilmartians/"+m.key)
		}
	}
	for _, script := range []string{"scripts.prepare", "scripts.postinstall"} {
		found = found || slices.Contains(strings.Fields(manifest.Get(script).String()), m.key)
	}
	return found, nil
}

func (p *plan) present(targets []string) []string {
	return slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return !exists(p.pathOf(target)) })
}

func (p *plan) packageJSON() (gjson.Result, error) {
	data, err := os.ReadFile(p.pathOf("package.json"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return gjson.Result{}, refuse(HookManagerIOError, "cannot tell whether a hook manager is in use: %v", err)
	}
	doc, err := jsonc.Parse(string(data))
	if err != nil {
		return gjson.Result{}, refuse(MalformedPackage,
			"package.json: %v; mend it, since it says whether a hook manager is in use", err)
	}
	return gjson.Parse(doc.Get(nil)), nil
}
