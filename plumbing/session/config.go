package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// InForce is the config that a command obeys.
type InForce struct {
	*config.Config
	FrozenBy *Session // nil if it is that of the files
}

// ConfigInForce is the one place that decides which config applies to a command. A session keeps the config of its
// start, so that its agent cannot switch protection off. An edit while the agent rests is the user's, and counts at
// once. If the command acts on no session, pass nil, and the oldest open session decides.
func ConfigInForce(w *workspace.Workspace, of *Session) (InForce, error) {
	if of == nil {
		open, err := ListOpen(w)
		if err != nil {
			return InForce{}, err
		}
		if len(open) > 0 {
			of = open[len(open)-1]
		}
	}
	// A config that came with a backup does not get to run commands here.
	if of == nil || of.Fetched() {
		settings, err := config.Load(w.Repo.Root)
		return InForce{Config: settings}, err
	}
	userChangedIt := of.userChangedConfig()
	if userChangedIt && !of.Ended() {
		settings, err := config.Load(w.Repo.Root)
		return InForce{Config: settings}, err
	}
	settings, err := of.frozenConfig()
	if err == nil && userChangedIt {
		// What the user has excluded since is not touched, whatever was protected then.
		if present, err := config.Load(w.Repo.Root); err == nil {
			settings.Rollback.Exclude = slices.Concat(settings.Rollback.Exclude, present.Rollback.Exclude)
		}
	}
	return InForce{Config: settings, FrozenBy: of}, err
}

func (s *Session) frozenSource() (source config.Source, err error) {
	if err = workspace.ReadJSON(s.Path(configFile), &source); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return source, err
}

func (s *Session) frozenConfig() (*config.Config, error) {
	source, err := s.frozenSource()
	if err != nil {
		return nil, err
	}
	return source.Parse()
}

func configDigest(w *workspace.Workspace) string {
	source, _ := config.Read(w.Repo.Root) // an unreadable file digests as an absent one
	return fmt.Sprintf("%.12x", sha256.Sum256(encodeLine(source)))
}

// userChangedConfig reports whether the config files have changed since the session came to rest.
func (s *Session) userChangedConfig() bool {
	last, err := s.LastMark()
	restsHere := err == nil && last.IsAtRest() && s.TreeOf(last) == s.workspace.Name()
	return restsHere && last.Config != configDigest(s.workspace)
}

// adoptUsersConfig freezes the config anew if it changed while the agent rested.
func (s *Session) adoptUsersConfig() error {
	if !s.userChangedConfig() {
		return nil
	}
	source, _, err := config.LoadWithSource(s.workspace.Repo.Root)
	if err != nil {
		return nil // the gate has the agent repair it
	}
	if err := workspace.WriteJSON(s.Path(configFile), source); err != nil {
		return err
	}
	return s.eachOpenFile(func(file string) error {
		return workspace.WriteJSON(file, openFile{SessionID: s.ID, Source: source})
	})
}
