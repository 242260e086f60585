package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"viberevert/hooks/agents"
	"viberevert/hooks/jsonc"
	"viberevert/hooks/tomlconv"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

// maxStateSize bounds the files in which agents keep their trust, often beside a long history.
const maxStateSize = 64 << 20

// readSetup loads all settings, hooks and plugins that an agent would find.
func (e *exam) readSetup(agent *agents.Agent) *setup {
	s := &setup{exam: e, agent: agent, read: map[string]string{}}
	for _, location := range agent.Settings {
		for _, l := range s.layersAt(location) {
			s.addLayer(l)
		}
	}
	s.distrust = agent.Distrust(s.survey())
	for _, extension := range agent.Extensions(s.survey()) {
		for _, name := range extension.Files {
			file := filepath.Join(extension.Root, name)
			user := agents.Location{Scope: agents.User}
			s.addLayer(&layer{Location: user, file: file, dir: s.dir, extension: &extension})
		}
	}
	for _, l := range s.layers {
		s.readHooks(l)
	}
	s.readPlugins()
	return s
}

// layersAt lists the files that a location may stand for, weakest first.
func (s *setup) layersAt(location agents.Location) (layers []*layer) {
	add := func(folder string, like layer) {
		for _, file := range filesAt(folder, location.Path) {
			like.Location, like.file = location, file
			layers = append(layers, new(like))
		}
	}
	switch {
	case location.Scope == agents.System:
		add("", layer{dir: s.dir})
	case location.Scope == agents.User:
		add(s.agent.UserDir(), layer{dir: s.dir})
	case slices.Contains(s.agent.StartOnly, location.Path):
		if s.dir != s.root {
			add(s.root, layer{dir: s.root, outOfReach: true})
		}
		add(s.dir, layer{dir: s.dir})
	case s.agent.ReadsUpward:
		top := s.root
		if s.agent.UsesMainTree && location.Path == s.agent.HooksFile {
			top = s.mainRoot
		}
		add(top, layer{dir: s.dir})
		if below, _ := policy.Inside(s.root, s.dir); below != "." {
			for name := range strings.SplitSeq(below, "/") {
				top = filepath.Join(top, name)
				add(top, layer{dir: s.dir})
			}
		}
	default:
		add(s.root, layer{dir: s.dir})
	}
	return layers
}

func filesAt(folder, path string) []string {
	if !strings.Contains(path, "*") {
		return []string{filepath.Join(folder, path)}
	}
	return agents.GlobIn(folder, path)
}

// addLayer loads a settings file, if it exists, and reports one that the agent could not load.
func (s *setup) addLayer(l *layer) {
	// In the home folder, a project's file is the user's.
	isSame := func(known *layer) bool { return policy.Resolve(known.file) == policy.Resolve(l.file) }
	if slices.ContainsFunc(s.layers, isSame) {
		return
	}
	text, standard, err := loadSettings(l.file, maxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return
	case err != nil:
		s.report(l.file, Finding{
			ID: "settings-unreadable", Level: pack.Critical, Dimension: Resilience,
			Message: fmt.Sprintf("The file cannot be loaded (%v), so none of its hooks runs.", err),
			Fix:     "Mend the file.",
		})
		return
	case !standard && !s.agent.AllowsComments:
		s.report(l.file, Finding{
			ID: "settings-not-json", Level: pack.High, Dimension: Resilience, Fix: "Remove them.",
			Message: "The file has comments or trailing commas. " +
				"The agent expects plain JSON, and may ignore all of it.",
		})
	}
	l.settings = gjson.Parse(text)
	s.layers = append(s.layers, l)
}

// loadSettings returns a JSON or TOML file as plain JSON. standard is false if it has comments or trailing commas.
func loadSettings(file string, limit int) (plain string, standard bool, err error) {
	text, err := readUpTo(file, limit)
	if err != nil {
		return "", false, err
	}
	if len(text) > limit {
		return "", false, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	if strings.HasSuffix(file, ".toml") {
		plain, err = tomlconv.ToJSON(text)
		return plain, true, err
	}
	doc, err := jsonc.Parse(text)
	if err != nil {
		return "", false, err
	}
	return doc.Get(nil), doc.Standard(), nil
}

func (s *setup) survey() agents.Survey {
	survey := agents.Survey{Dir: s.dir, Root: s.root, MainRoot: s.mainRoot, Read: s.readState}
	for _, l := range s.layers {
		if !l.outOfReach && !l.standsAlone() {
			survey.Settings = append(survey.Settings, l.settings.Raw)
		}
	}
	return survey
}

// readState reads a file for the agents package, once.
func (s *setup) readState(file string) string {
	if _, known := s.read[file]; !known {
		s.read[file], _, _ = loadSettings(file, maxStateSize) // the agent cannot read a broken file either
	}
	return s.read[file]
}
