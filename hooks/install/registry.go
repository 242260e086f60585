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

type registry struct {
	private bool
	name    string // for the user

	SchemaVersion    int                `json:"schemaVersion"`
	CreatedByVersion string             `json:"createdByVersion"`
	UpdatedByVersion string             `json:"updatedByVersion"`
	Records          map[string]*record `json:"records"`
	History          []json.RawMessage  `json:"history"`
}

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
		return p.inTree(RegistryFile)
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
	l := &registry{SchemaVersion: schemaVersion, private: private, name: p.show(p.registryPath(private))}
	if f != nil {
		doc, err := jsonc.Parse(f.text())
		if err == nil && doc.Get(jsonc.Path{"schemaVersion"}) != "1" && !doc.Blank() {
			return nil, refuse(UnknownSchema,
				"%s does not have schemaVersion %d; use the version of viberevert that wrote it",
				l.name, schemaVersion)
		}
		if err == nil {
			err = json.Unmarshal([]byte(doc.Get(nil)), l)
		}
		if err != nil {
			return nil, refuse(CorruptedRecord,
				"%s is damaged (%v); restore it from git, or delete it and install again", l.name, err)
		}
	}
	if l.Records == nil {
		l.Records = map[string]*record{}
	}
	return l, nil
}

// opsOf returns an adapter's recorded ops. The registry comes with a clone, so
// nothing in it may point us at a file that the adapter would not write.
func (l *registry) opsOf(adapter Adapter) ([]op, error) {
	entry := l.Records[adapter.Key]
	if entry == nil {
		return nil, nil
	}
	const next = "; remove that record from %s and install again"
	for i, o := range entry.Ops {
		expected := l.private || slices.Contains(adapter.targets, o.Target.Path)
		switch {
		case !l.private && !filepath.IsLocal(o.Target.Path):
			return nil, refuse(OutsideRepository,
				"the record of %s names a file outside the repository"+next, adapter.Key, l.name)
		case !expected || editorFor(o) == nil || o.fingerprint() == "":
			return nil, refuse(CorruptedOp,
				"the record of %s holds an edit that this integration never makes"+next, adapter.Key, l.name)
		case slices.ContainsFunc(entry.Ops[:i], o.samePiece):
			return nil, refuse(DuplicateOp, "the record of %s holds the same edit twice"+next, adapter.Key, l.name)
		}
	}
	return entry.Ops, nil
}

// writeRecord stores an adapter's record, or with no ops removes it. The file goes with its last record.
func (p *plan) writeRecord(l *registry, adapter Adapter, ops []op, meta map[string]string, version string) error {
	now, action := time.Now().UTC().Format(time.RFC3339), "install"
	l.Records[adapter.Key] = &record{adapter.Key, adapter.Name, now, version, ops, meta}
	if ops == nil {
		action = "uninstall"
		delete(l.Records, adapter.Key)
	}
	if p.forUser() {
		if err := p.listUserHooks(l); err != nil {
			return err
		}
	}
	path := p.registryPath(l.private)
	if len(l.Records) == 0 {
		return p.write(path, nil)
	}
	if l.CreatedByVersion == "" {
		l.CreatedByVersion = version
	}
	l.UpdatedByVersion = version
	event, err := json.Marshal(map[string]string{
		"timestamp": now, "action": action, "recordKey": adapter.Key, "cliVersion": version,
	})
	if err != nil {
		return err
	}
	l.History = append(l.History[max(0, len(l.History)-maxHistory+1):], event)
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	old, err := p.readRegistryFile(l.private)
	if err != nil {
		return err
	}
	text := strings.ReplaceAll(string(data)+"\n", "\n", lineEnd(old.text()))
	return p.write(path, &file{Data: []byte(text), Mode: plainMode})
}
