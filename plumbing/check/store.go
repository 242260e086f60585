package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
)

const (
	reportFile = "report.json"
	promptFile = "fix-prompt.txt"
	// newestFile, in a working tree's own folder, holds the id of its newest report.
	newestFile = "last-report"
	// maxAdHocReports bounds the reports that belong to no session. Every commit leaves one.
	maxAdHocReports = 50
)

func folderOf(w *workspace.Workspace, reportID string) string {
	if strings.HasPrefix(reportID, workspace.SessionPrefix) {
		return w.SharedPath("sessions", reportID)
	}
	return w.SharedPath("reports", reportID)
}

// Save stores a report, in place of a session's earlier one and its fix prompt.
func Save(w *workspace.Workspace, file report.File) error {
	data, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	folder := folderOf(w, file.ReportID)
	err = errors.Join(
		replaceUnsynced(filepath.Join(folder, reportFile), append(data, '\n')),
		removeIfThere(filepath.Join(folder, promptFile)),
	)
	if err == nil {
		err = errors.Join(replaceUnsynced(w.OwnPath(newestFile), []byte(file.ReportID)), removeOldestReports(w))
	}
	if err != nil {
		return fmt.Errorf("the report was not saved: %w", err)
	}
	return nil
}

// replaceUnsynced writes a file whole, and does not wait for the disk. That would slow
// every commit, for the sake of a report that another check can make again.
func replaceUnsynced(name string, data []byte) error {
	if err := workspace.MkdirAll(filepath.Dir(name)); err != nil {
		return err
	}
	draft := name + "." + workspace.NewID("")
	err := workspace.WriteUnsynced(draft, data)
	if err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		_ = os.Remove(draft) // the first failure is the one to report
	}
	return err
}

func removeIfThere(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func removeOldestReports(w *workspace.Workspace) error {
	entries, _ := os.ReadDir(w.SharedPath("reports")) // none, where only sessions were checked
	var errs []error
	for _, entry := range entries[:max(len(entries)-maxAdHocReports, 0)] {
		if workspace.IsID(workspace.ReportPrefix, entry.Name()) {
			errs = append(errs, os.RemoveAll(folderOf(w, entry.Name())))
		}
	}
	return errors.Join(errs...)
}
