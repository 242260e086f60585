package mcpserver

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"viberevert/plumbing/workspace"
)

// maxAuditSize is the size at which the log is renamed to NAME.1, replacing the previous one.
const maxAuditSize = 16 << 20

// auditLog is the name of a file with a line for each call. It holds nothing that a client wrote.
type auditLog string

type auditHeader struct {
	SchemaVersion int    `json:"schema_version"`
	Event         string `json:"event"`
	Time          string `json:"ts"`
}

func header(event string) auditHeader {
	return auditHeader{SchemaVersion: 1, Event: event, Time: time.Now().UTC().Format("2006-01-02T15:04:05.000Z")}
}

func (l auditLog) logCall(name string, answer envelope, took time.Duration) error {
	record := struct {
		auditHeader
		Tool      string `json:"tool_name"`
		OK        bool   `json:"ok"`
		ExitCode  any    `json:"exit_code"` // null except for check_repo
		Blocked   any    `json:"blocked,omitempty"`
		ErrorCode string `json:"error_code,omitempty"`
		Duration  int64  `json:"duration_ms"`
	}{
		header("tool_call"), name, answer.OK, answer.Data["exit_code"], answer.Data["blocked"], answer.Error.Code,
		took.Milliseconds(),
	}
	return l.append(record)
}

func (l auditLog) logDenial(name string) error {
	record := struct {
		auditHeader
		Tool      string `json:"tool_name"`
		OK        bool   `json:"ok"`
		ErrorCode string `json:"error_code"`
		Reserved  bool   `json:"reserved"`
		Exposed   bool   `json:"exposed"`
		Reason    string `json:"reason,omitempty"`
	}{auditHeader: header("tool_call_denied"), Tool: "<unknown>", ErrorCode: "TOOL_NOT_FOUND"}
	if name == "rollback" || name == "request_human_approval" {
		record.Tool, record.Reserved, record.Reason = name, true, "reserved_approval_gated_not_exposed"
	}
	return l.append(record)
}

// logLostLine tries to record that a line could not be written.
func (l auditLog) logLostLine() {
	_ = l.append(struct {
		auditHeader
		Reason string `json:"reason"`
	}{header("server_integrity_failure"), "audit_write_failed"})
}

func (l auditLog) append(record any) error {
	name := string(l)
	if info, err := os.Stat(name); err != nil {
		_ = workspace.MkdirAll(filepath.Dir(name)) // opening the file reports the failure
	} else if info.Size() > maxAuditSize {
		_ = os.Rename(name, name+".1") // another server may have done it
	}
	file, err := workspace.OpenFile(name, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(record), file.Close())
}
