package install

import (
	_ "embed" // the workflow's text
	"errors"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

//go:embed templates/workflow.yml
var workflowTemplate string

const workflowFile = ".github/workflows/viberevert.yml"

// ValidateSource says why a git URL cannot go into a committed workflow.
func ValidateSource(source string) error {
	isForbidden := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@+%~#", r)
	}
	if source == "" || source[0] == '-' || strings.ContainsFunc(source, isForbidden) {
		return errors.New("the source must be a git URL, optionally followed by #TAG or #COMMIT")
	}
	if address, err := url.Parse(source); err == nil && address.User != nil && address.Scheme != "ssh" {
		return errors.New("the source holds credentials, and the workflow is committed; give the URL without them")
	}
	return nil
}

func workflowAdapter() Adapter {
	return Adapter{
		Key: WorkflowKey, Flag: "github-action", Name: "GitHub Action", Summary: "check of pushes and pull requests",
		targets: []string{workflowFile},
		describe: func(r *request) ([]piece, error) {
			if r.Source != "" {
				r.meta["source"] = r.Source
			}
			setting := "${{ vars.VIBEREVERT_SOURCE }}"
			if source, given := r.meta["source"]; !given {
				r.notes = append(r.notes,
					"Set the repository variable VIBEREVERT_SOURCE to URL#COMMIT of VibeRevert's source, "+
						"or install again with --source.")
			} else if err := ValidateSource(source); err != nil {
				return nil, refuse(CorruptedRecord, "%s: %v; install again with --source", RegistryFile, err)
			} else {
				setting = strconv.Quote(source)
			}
			content := strings.Replace(workflowTemplate, "@SOURCE@", setting, 1)
			return []piece{filePiece(workflowFile, content)}, nil
		},
	}
}
