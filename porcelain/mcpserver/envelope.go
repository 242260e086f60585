package mcpserver

import (
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"viberevert/git"
	"viberevert/plumbing/blame"
	"viberevert/plumbing/check"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/reportview"
	"viberevert/rules/config"
)

const (
	maxMessageLength = 512
	maxIssues        = 25
	invalidInputCode = "INVALID_TOOL_INPUT"
)

type object = map[string]any

// envelope is every tool's answer.
type envelope struct {
	OK    bool      `json:"ok"`
	Data  object    `json:"data,omitempty"`
	Error toolError `json:"error,omitzero"`
}

type toolError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Details object `json:"details,omitempty"`
}

func (e envelope) result() *mcp.CallToolResult {
	text, _ := json.Marshal(e) // our own plain types always encode
	return &mcp.CallToolResult{
		IsError: !e.OK, StructuredContent: json.RawMessage(text),
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}},
	}
}

func failure(code string, err error) envelope {
	return envelope{Error: toolError{Code: code, Message: render.Shorten(render.Line(err.Error()), maxMessageLength)}}
}

func invalidInput(issues []issue) envelope {
	answer := failure(invalidInputCode, errors.New("invalid input: "+issues[0].Message))
	answer.Error.Details = object{
		"issue_count": len(issues), "truncated": len(issues) > maxIssues,
		"issues": issues[:min(len(issues), maxIssues)],
	}
	return answer
}

// errorCodes pairs causes with the codes that clients see.
type errorCodes []struct {
	cause error
	code  string
}

func promptCodes() errorCodes {
	return errorCodes{
		{reportview.ErrNoFindings, "PROMPT_FIX_EMPTY_FINDINGS"},
		{check.ErrDrift, "PROMPT_FIX_DRIFT_DETECTED"},
		{check.ErrPromptWrite, "PROMPT_FIX_IO_FAILED"},
		{check.ErrStalePrompt, "PROMPT_FIX_STALE_REMOVAL_FAILED"},
		{check.ErrUnreadable, "PROMPT_FIX_READ_FAILED"},
		{check.ErrDamaged, "PROMPT_FIX_REPORT_PARSE_FAILED"},
	}
}

func commonCodes() errorCodes {
	return errorCodes{
		{git.ErrNoRepository, "REPO_ROOT_NOT_FOUND"},
		{session.ErrAlreadyActive, "SESSION_ALREADY_ACTIVE"},
		{workspace.ErrBusy, "CONCURRENT_OPERATION"},
		{workspace.ErrNameTaken, "CHECKPOINT_NAME_COLLISION"},
		{check.ErrNoReport, "REPORT_NOT_FOUND"},
		{check.ErrTwoSelections, "AMBIGUOUS_REPORT_SELECTION"},
		{check.ErrInvalidSelection, "INVALID_REPORT_SELECTION"},
	}
}

func (t tool) failure(err error) envelope {
	mistake, inConfig := errors.AsType[*config.Error](err)
	switch {
	case inConfig && mistake.Syntax:
		return failure("CONFIG_PARSE_FAILED", err)
	case inConfig:
		return failure("CONFIG_VALIDATION_FAILED", err)
	case errors.Is(err, workspace.ErrNameInvalid):
		return invalidInput([]issue{{Code: "custom", Path: []string{"name"}, Message: err.Error()}})
	case errors.Is(err, errOutside), errors.Is(err, blame.ErrNoText), errors.Is(err, blame.ErrRange):
		return invalidInput([]issue{{Code: "custom", Path: []string{"path"}, Message: err.Error()}})
	case errors.Is(err, check.ErrBase):
		return invalidInput([]issue{{Code: "custom", Path: []string{"since"}, Message: err.Error()}})
	}
	for _, known := range append(t.codes, commonCodes()...) {
		if errors.Is(err, known.cause) {
			return failure(known.code, err)
		}
	}
	return failure("INTERNAL_ERROR", err)
}
