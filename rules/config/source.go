package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"viberevert/rules/pack"
)

const maxFileSize = 1 << 20

// Source holds the bytes of the two files, nil for one that is absent. A
// session stores it, so that later edits do not change the session's rules.
type Source struct {
	Viberevert []byte `json:"viberevert,omitempty"`
	Revet      []byte `json:"revet,omitempty"`
}

// Read reads the files of the repository at root. Neither has to exist.
func Read(root string) (Source, error) {
	viberevert, viberevertErr := readFile(root, ViberevertFile)
	revet, revetErr := readFile(root, RevetFile)
	return Source{Viberevert: viberevert, Revet: revet}, errors.Join(viberevertErr, revetErr)
}

// Load is Read followed by Parse.
func Load(root string) (*Config, error) {
	_, settings, err := LoadWithSource(root)
	return settings, err
}

// LoadWithSource is Load for a caller that also stores the files' bytes.
func LoadWithSource(root string) (Source, *Config, error) {
	source, err := Read(root)
	if err != nil {
		return source, nil, err
	}
	settings, err := source.Parse()
	return source, settings, err
}

func readFile(root, name string) ([]byte, error) {
	path := filepath.Join(root, name)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read the config: %w", err)
	case !info.Mode().IsRegular():
		return nil, &Error{File: name, Problem: "this is not a regular file; move it out of the way"}
	case info.Size() > maxFileSize:
		return nil, &Error{File: name, Problem: "the file is larger than the limit of 1 MiB; shorten it"}
	}
	return os.ReadFile(path)
}

// revetConfig is what .claude/revet.yaml may hold.
type revetConfig struct {
	Version   int               `yaml:"version"`
	Packs     []string          `yaml:"packs"`
	Overrides map[string]string `yaml:"overrides"`
	Custom    []pack.Rule       `yaml:"custom"`
}

// Parse checks both files and merges them. A mistake in one is an *Error.
func (s Source) Parse() (*Config, error) {
	config := Default()
	defaultPacks := config.Packs
	config.Packs = nil
	if err := decodeFile(ViberevertFile, s.Viberevert, config); err != nil {
		return nil, err
	}
	var revet revetConfig
	if err := decodeFile(RevetFile, s.Revet, &revet); err != nil {
		return nil, err
	}
	config.merge(revet)
	if config.Packs == nil {
		config.Packs = defaultPacks
	}
	return config, nil
}

// merge adds the settings of revet.yaml. Where both files set the same rule, .viberevert.yml wins.
func (c *Config) merge(revet revetConfig) {
	if c.Packs == nil {
		c.Packs = revet.Packs
	}
	for _, name := range revet.Packs {
		if !slices.Contains(c.Packs, name) {
			c.Packs = append(c.Packs, name)
		}
	}
	if revet.Overrides != nil {
		maps.Copy(revet.Overrides, c.Overrides)
		c.Overrides = revet.Overrides
	}
	own := make(map[string]bool, len(c.Custom))
	for _, rule := range c.Custom {
		own[rule.ID] = true
	}
	for _, rule := range revet.Custom {
		if !own[rule.ID] {
			c.Custom = append(c.Custom, rule)
		}
	}
}
