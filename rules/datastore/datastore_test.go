package datastore

import (
	"slices"
	"strings"
	"testing"
)

func TestFolder(t *testing.T) {
	for _, test := range []struct{ name, inside, want string }{
		{"pgdata", "PG_VERSION base global pg_wal", "PostgreSQL"},
		{"5", "PG_VERSION 16385", ""},
		{"db", "ibdata1 mysql", "MySQL"},
		{"db", "WiredTiger WiredTiger.turtle journal", "MongoDB"},
		{"appendonlydir", "appendonly.aof.1.base.rdb appendonly.aof.manifest", "Redis"},
		{"chain", "000003.log CURRENT LOCK MANIFEST-000002", "LevelDB or RocksDB"},
		{"docs", "CURRENT MANIFEST.in", ""},
		{"member", "snap wal", "etcd"},
		{"server", "snap wal", ""},
		{".jj", "", "Jujutsu"},
		{"src", "global main.go store", ""},
	} {
		inside := slices.Sorted(strings.FieldsSeq(test.inside))
		if got := Folder(test.name, inside).Program; got != test.want {
			t.Errorf("%s with %s: got %q, want %q", test.name, test.inside, got, test.want)
		}
	}
}

func TestDispensable(t *testing.T) {
	for name, want := range map[string]bool{"server.log": true, ".DS_Store": true, "000003.log": false, "LOCK": false} {
		if Dispensable(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestDatabaseOf(t *testing.T) {
	for file, want := range map[string]string{
		"a/app.db": "a/app.db", "app.SQLite-wal": "app.SQLite", "x.duckdb.wal": "x.duckdb", "my-journal": "",
	} {
		if got := DatabaseOf(file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
