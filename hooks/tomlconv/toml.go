// Package tomlconv reads settings in TOML as JSON. It is separate from hooks/jsonc so that the gate loads no
// TOML parser.
package tomlconv

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"viberevert/rules/bom"
)

// ToJSON converts a settings file in TOML. Its errors repeat no value, since one may be a secret.
func ToJSON(text string) (string, error) {
	settings := map[string]any{}
	err := toml.Unmarshal([]byte(bom.Trim(text)), &settings)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return "", fmt.Errorf("invalid TOML at line %d, column %d", line, column)
	}
	if err != nil {
		return "", fmt.Errorf("invalid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
	}
	converted, err := json.Marshal(settings)
	return string(converted), err
}
