package mcpserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"viberevert/porcelain/render"
	"viberevert/rules/pack"
	"viberevert/rules/secrets"
)

// input holds the arguments of all tools. A tool's parameters say which it takes.
type input struct {
	Since, Task, Name, Session, Report string
	Path                               string
	FirstLine                          int `json:"first_line"`
	LastLine                           int `json:"last_line"`
	Staged                             bool
	Threshold                          pack.Level
}

// parameter is an argument, and also its own JSON schema.
type parameter struct {
	Type        string   `json:"type"` // string, boolean or integer
	Description string   `json:"description"`
	Enum        []string `json:"enum,omitempty"`
	MaxLength   int      `json:"maxLength,omitempty"`
	Minimum     int      `json:"minimum,omitempty"`
}

type parameters map[string]parameter

// issue is one fault in a call's arguments. It never repeats a value.
type issue struct {
	Code    string   `json:"code"`
	Path    []string `json:"path"`
	Message string   `json:"message"`
}

func (t tool) describe() *mcp.Tool {
	schema := object{"type": "object", "properties": t.parameters, "additionalProperties": false}
	if t.required != "" {
		schema["required"] = []string{t.required}
	}
	return &mcp.Tool{
		Name: t.name, Description: t.description,
		InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: t.onlyReads, DestructiveHint: new(false), OpenWorldHint: new(false),
		},
	}
}

func (t tool) parse(arguments json.RawMessage) (given input, issues []issue) {
	var values object
	if len(arguments) > 0 && json.Unmarshal(arguments, &values) != nil {
		return given, []issue{{Code: "invalid_type", Path: []string{}, Message: "the arguments must be an object"}}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		p, known := t.parameters[key]
		code, problem := "unrecognized_keys", "is not an argument of "+t.name
		if known {
			code, problem = p.fault(values[key])
		}
		if code != "" {
			key = render.Shorten(secrets.Mask(key), 64)
			issues = append(issues, issue{Code: code, Path: []string{key}, Message: fmt.Sprintf("%q %s", key, problem)})
		}
	}
	if _, isGiven := values[t.required]; t.required != "" && !isGiven {
		message := fmt.Sprintf("%q is missing", t.required)
		issues = append(issues, issue{Code: "invalid_type", Path: []string{t.required}, Message: message})
	}
	_ = json.Unmarshal(arguments, &given) // it fails only without arguments, or for faults that are listed above
	return given, issues
}

func (p parameter) fault(value any) (code, problem string) {
	text, isText := value.(string)
	_, isBoolean := value.(bool)
	number, isNumber := value.(float64)
	isCount := isNumber && number == float64(int32(number)) && int(number) >= p.Minimum
	switch {
	case p.Type == "integer" && !isCount:
		return "invalid_type", fmt.Sprint("must be a whole number from ", p.Minimum, " on")
	case p.Type == "string" && !isText, p.Type == "boolean" && !isBoolean:
		return "invalid_type", "must be a " + p.Type
	case isText && strings.TrimSpace(text) == "":
		return "too_small", "is empty; leave it out instead"
	case p.Enum != nil && !slices.Contains(p.Enum, text):
		return "invalid_value", "must be one of " + strings.Join(p.Enum, ", ")
	case p.MaxLength > 0 && utf8.RuneCountInString(text) > p.MaxLength:
		return "too_big", fmt.Sprintf("must have at most %d characters", p.MaxLength)
	}
	return "", ""
}
