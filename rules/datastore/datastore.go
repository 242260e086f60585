// Package datastore recognises the files in which another program keeps its
// own state: a database's data directory, a database file with its journals,
// or the store of another version control system. Such files only make sense
// together, so they are held whole and restored whole, or not at all.
package datastore

import (
	"path"
	"slices"
	"strings"
)

// Kind is a sort of store. The zero Kind is no store.
type Kind struct {
	Program string
	// VersionControl tells a history of the working tree from a database.
	VersionControl bool
}

// Exists reports whether a store was recognised.
func (k Kind) Exists() bool { return k.Program != "" }

var versionControlFolders = map[string]string{
	".jj": "Jujutsu", ".hg": "Mercurial", ".svn": "Subversion", ".sl": "Sapling",
	".bzr": "Bazaar", ".pijul": "Pijul", "_darcs": "Darcs",
}

// signature is the names that a program always keeps at the top of its folder.
// A name may begin or end with a star.
type signature struct {
	program string
	markers []string
}

var signatures = []signature{
	{"PostgreSQL", []string{"PG_VERSION", "global"}},
	{"MySQL", []string{"ibdata1"}},
	{"MySQL", []string{"mysql.ibd"}},
	{"MariaDB", []string{"aria_log_control"}},
	{"SQL Server", []string{"master.mdf"}},
	{"MongoDB", []string{"WiredTiger.wt"}},
	{"MongoDB", []string{"WiredTiger", "WiredTiger.*"}},
	{"MongoDB", []string{"mongod.lock"}},
	{"Redis", []string{"*.aof.manifest"}},
	{"LevelDB or RocksDB", []string{"CURRENT", "MANIFEST-*"}},
	{"Pebble", []string{"marker.manifest.*", "MANIFEST-*"}},
	{"Badger", []string{"KEYREGISTRY", "MANIFEST"}},
	{"LMDB", []string{"data.mdb", "lock.mdb"}},
	{"Elasticsearch", []string{"node.lock", "_state"}},
	{"Lucene", []string{"write.lock", "segments_*"}},
	{"Meilisearch", []string{"VERSION", "indexes", "tasks"}},
	{"ClickHouse", []string{"metadata", "store", "preprocessed_configs"}},
	{"Cassandra", []string{"commitlog", "saved_caches"}},
	{"CouchDB", []string{"_dbs.couch"}},
	{"Neo4j", []string{"databases", "transactions", "dbms"}},
	{"Neo4j", []string{"neostore"}},
	{"InfluxDB", []string{"influxd.bolt"}},
	{"Prometheus", []string{"chunks_head", "wal"}},
	{"Qdrant", []string{"raft_state.json", "collections"}},
	{"Kafka", []string{"meta.properties", "*-checkpoint"}},
	{"ZooKeeper", []string{"myid", "version-2"}},
	{"RabbitMQ", []string{"cluster_nodes.config", "msg_stores"}},
	{"MinIO", []string{".minio.sys"}},
	{"Dolt", []string{"noms", "repo_state.json"}},
}

// Folder tells whose store a folder is, from its own name and the sorted names in it.
func Folder(name string, inside []string) Kind {
	if program := versionControlFolders[name]; program != "" {
		return Kind{Program: program, VersionControl: true}
	}
	// "snap" and "wal" are common names, so for etcd the folder's own name must match too.
	if name == "member" && hasAll(inside, []string{"snap", "wal"}) {
		return Kind{Program: "etcd"}
	}
	for _, known := range signatures {
		if hasAll(inside, known.markers) {
			return Kind{Program: known.program}
		}
	}
	return Kind{}
}

func hasAll(sorted, markers []string) bool {
	for _, marker := range markers {
		if !has(sorted, marker) {
			return false
		}
	}
	return true
}

// has looks for a marker, which may begin or end with a star, among sorted names.
func has(sorted []string, marker string) bool {
	if end, isEnd := strings.CutPrefix(marker, "*"); isEnd {
		return slices.ContainsFunc(sorted, func(name string) bool { return strings.HasSuffix(name, end) })
	}
	start, isStart := strings.CutSuffix(marker, "*")
	i, found := slices.BinarySearch(sorted, start)
	if isStart && i < len(sorted) {
		return strings.HasPrefix(sorted[i], start)
	}
	return found
}

// Dispensable reports whether a store is complete without a file of this name, such as a server's log. A
// numbered log, such as 000012.log, is not dispensable: it holds the latest writes.
func Dispensable(name string) bool {
	if stem, isLog := strings.CutSuffix(name, ".log"); isLog {
		return strings.Trim(stem, "0123456789") != ""
	}
	return slices.Contains([]string{".DS_Store", ".gitignore", ".gitkeep", ".keep"}, name)
}

var (
	databaseExtensions = []string{
		".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".mdb", ".rdb", ".aof", ".ibd", ".wt",
	}
	journalSuffixes = []string{"-wal", "-shm", "-journal", ".wal"}
)

// DatabaseOf returns the path of the database that a file is, or is a journal of. It is "" for any other file.
func DatabaseOf(file string) string {
	for _, suffix := range journalSuffixes {
		file = strings.TrimSuffix(file, suffix)
	}
	if slices.Contains(databaseExtensions, strings.ToLower(path.Ext(file))) {
		return file
	}
	return ""
}

// IsSnapshot reports whether a database file is one that its server writes now
// and then, and does not keep open. Nothing shows that such a file is in use.
func IsSnapshot(database string) bool { return strings.EqualFold(path.Ext(database), ".rdb") }

// Journals lists the paths at which a database file may have journals.
func Journals(database string) []string {
	journals := make([]string, len(journalSuffixes))
	for i, suffix := range journalSuffixes {
		journals[i] = database + suffix
	}
	return journals
}
