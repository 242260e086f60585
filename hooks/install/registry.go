package install

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"viberevert/hooks/jsonc"
)

// RegistryFile records what is installed. It is meant to be committed, so it holds no machine's paths.
const RegistryFile = ".viberevert/integrations.json"

const (
	schemaVersion = 1
	maxHistory    = 100
)

// registry is the content of RegistryFile, or of its private counterpart. The JSON shape is VibeRevert's.
type registry struct {
	private bool   // not committed
	name    string // the file's path, as messages show it

	SchemaVersion    int                `json:"schemaVersion"`
	CreatedByVersion string             `json:"createdByVersion"`
	UpdatedByVersion string             `json:"updatedByVersion"`
	Records          map[string]*record `json:"records"`
	History          []json.RawMessage  `json:"history"`
}

// record lists what one adapter has installed.
type record struct {
	RecordKey          string            `json:"recordKey"`
	AdapterName        string            `json:"adapterName"`
	InstalledAt        string            `json:"installedAt"`
	InstalledByVersion string            `json:"installedByVersion"`
	Ops                []op              `json:"ops"`
	Meta               map[string]string `json:"meta"`
}

type opKind string

const (
	writeNew       opKind = "write-new"
	backupAndWrite opKind = "backup-and-write"
	keyMerge       opKind = "json-key-merge"
	keyDefault     opKind = "json-key-default"
	hookMerge      opKind = "json-hook-merge"
	tableMerge     opKind = "toml-table"
	blockInsert    opKind = "sentinel-block-insert"
	blockReplace   opKind = "sentinel-block-replace"
)

// op is one managed piece of one file, with all that it takes to remove it again.
type op struct {
	Kind        opKind     `json:"kind"`
	Target      place      `json:"target"`
	Backup      *place     `json:"backup"`
	BlockID     nullable   `json:"blockId"`
	JSONKeyPath jsonc.Path `json:"jsonKeyPath"`
	Mode        *uint32    `json:"mode"`
	BlockHash   nullable   `json:"managedBlockSha256"`
	ValueHash   nullable   `json:"managedValueSha256"`
	FileHash    nullable   `json:"fullFileSha256AfterWrite"`
	Undo        undo       `json:"undo,omitzero"`
}

// undo is what had to be added around a managed piece.
type undo struct {
	CreatedFile bool `json:"createdFile,omitempty"`
	jsonc.Trace
	Scaffold string `json:"scaffold,omitempty"` // text just above a block
}

type place struct {
	Scope    string `json:"scope"`
	Template string `json:"pathTemplate"`
	Path     string `json:"pathRelative"`
}

func placeIn(scope, path string) place {
	return place{Scope: scope, Template: "{" + scope + "}/" + path, Path: path}
}

// nullable is a string that is null when empty.
type nullable string

func (n nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(n))
}

// fingerprint is the hash of the piece as we wrote it. Only one of the three hashes is ever set.
func (o op) fingerprint() string { return string(o.BlockHash + o.ValueHash + o.FileHash) }

func (o op) samePiece(other op) bool {
	return o.Target.Path == other.Target.Path && o.BlockID == other.BlockID &&
		slices.Equal(o.JSONKeyPath, other.JSONKeyPath)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// registryPath is the project's registry, or the private one of a working tree or of the user.
func (p *plan) registryPath(private bool) string {
	switch {
	case !private:
		return p.pathOf(RegistryFile)
	case p.forUser() || p.repo.GitDir == p.repo.CommonDir:
		return filepath.Join(p.stateDir(), "integrations.json")
	}
	return filepath.Join(p.stateDir(), "integrations-"+filepath.Base(p.repo.GitDir)+".json")
}

func (p *plan) readRegistryFile(private bool) (*file, error) {
	if private {
		return p.read(p.registryPath(private))
	}
	return p.readTarget(RegistryFile)
}

func (p *plan) readRegistry(private bool) (*registry, error) {
	f, err := p.readRegistryFile(private)
	if err != nil {
		return nil, err
	}
	reg := &registry{SchemaVersion: schemaVersion, private: private, name: p.displayPath(p.registryPath(private))}
	if f != nil {
		doc, err := jsonc.Parse(f.text())
		if err == nil && doc.Get(jsonc.Path{"schemaVersion"}) != "1" && !doc.Blank() {
			return nil, refuse(UnknownSchema,
				"%s does not have schemaVersion %d; use the version of viberevert that wrote it",
				reg.name, schemaVersion)
		}
		if err == nil {
			err = json.Unmarshal([]byte(doc.Get(nil)), reg)
		}
		if err != nil {
			return nil, refuse(CorruptedRecord,
				"%s is damaged (%v); restore it from git, or delete it and install again", reg.name, err)
		}
	}
	if reg.Records == nil {
		reg.Records = map[string]*record{}
	}
	return reg, nil
}

// opsOf returns an adapter's recorded ops. The registry is committed, so anyone may have written it: nothing
// in it may point us at a file that the adapter would not write.
func (reg *registry) opsOf(adapter Adapter) ([]op, error) {
	entry := reg.Records[adapter.Key]
	if entry == nil {
		return nil, nil
	}
	const next = "; remove that record from %s and install again"
	for i, o := range entry.Ops {
		expected := reg.private || slices.Contains(adapter.targets, o.Target.Path)
		switch {
		case !reg.private && !filepath.IsLocal(o.Target.Path):
			return nil, refuse(OutsideRepository,
				"the record of %s names a file outside the repository"+next, adapter.Key, reg.name)
		case !expected || editorFor(o) == nil || o.fingerprint() == "":
			return nil, refuse(CorruptedOp,
				"the record of %s holds an edit that this integration never makes"+next, adapter.Key, reg.name)
		case slices.ContainsFunc(entry.Ops[:i], o.samePiece):
			return nil, refuse(DuplicateOp, "the record of %s holds the same edit twice"+next, adapter.Key, reg.name)
		}
	}
	return entry.Ops, nil
}

// writeRecord stores an adapter's record, or with no ops removes it. The file goes with its last record.
func (p *plan) writeRecord(reg *registry, adapter Adapter, ops []op, meta map[string]string, version string) error {
	now := time.Now().UTC().Format(time.RFC3339)
	action := "install"
	reg.Records[adapter.Key] = &record{
		RecordKey: adapter.Key, AdapterName: adapter.Name, InstalledAt: now, InstalledByVersion: version,
		Ops: ops, Meta: meta,
	}
	if ops == nil {
		action = "uninstall"
		delete(reg.Records, adapter.Key)
	}
	if p.forUser() {
		if err := p.listUserHooks(reg); err != nil {
			return err
		}
	}
	path := p.registryPath(reg.private)
	if len(reg.Records) == 0 {
		return p.write(path, nil)
	}
	if reg.CreatedByVersion == "" {
		reg.CreatedByVersion = version
	}
	reg.UpdatedByVersion = version
	event, err := json.Marshal(map[string]string{
		"timestamp": now, "action": action, "recordKey": adapter.Key, "cliVersion": version,
	})
	if err != nil {
		return err
	}
	reg.History = append(reg.History[max(0, len(reg.History)-maxHistory+1):], event)
	data, err := json.MarshalIndent(reg, "", "  ")
	if err != nil {
		return err
	}
	old, err := p.readRegistryFile(reg.private)
	if err != nil {
		return err
	}
	text := strings.ReplaceAll(string(data)+"\n", "\n", lineEnd(old.text()))
	return p.write(path, &file{Data: []byte(text), Mode: plainMode})
}
