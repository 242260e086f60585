package agents

import (
	"encoding/json"
	"slices"
)

// object is a decoded JSON object. Agents spell the same key in several ways, so most methods take a list of
// keys and use the first that has a value.
type object map[string]any

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, ok := o[key]; return ok })
}

func (o object) isTrue(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return o[key] == true })
}

func (o object) text(keys ...string) string {
	for _, key := range keys {
		if text, _ := o[key].(string); text != "" {
			return text
		}
	}
	return ""
}

// number returns nil if there is none.
func (o object) number(key string) *int64 {
	if value, ok := o[key].(float64); ok {
		return new(int64(value))
	}
	return nil
}

// child returns a nested object, which some agents send as JSON in a string.
func (o object) child(keys ...string) object {
	for _, key := range keys {
		child, _ := o[key].(map[string]any)
		if child != nil || json.Unmarshal([]byte(o.text(key)), &child) == nil {
			return child
		}
	}
	return nil
}

func (o object) list(key string) []any {
	list, _ := o[key].([]any)
	return list
}

func (o object) children(key string) []object {
	var children []object
	for _, item := range o.list(key) {
		child, _ := item.(map[string]any)
		children = append(children, child)
	}
	return children
}
