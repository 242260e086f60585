package secrets

import (
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// gitleaksData is the default configuration of gitleaks.
type gitleaksData struct {
	global *allowlist
	rules  []*gitleaksRule
}

type gitleaksRule struct {
	id, description, regex, path string
	keywords                     []string
	entropy                      float64
	secretGroup                  int
	allowlists                   []*allowlist
}

// readGitleaksData reads the TOML text that gitleaks embeds. gitleaks' own loader compiles every pattern, and
// decoding by reflection takes several times as long as this. A test checks the result against such a
// decoding.
func readGitleaksData() gitleaksData {
	var data gitleaksData
	var parser unstable.Parser
	parser.Reset([]byte(gitleaks.DefaultConfig))
	set := func(string, *unstable.Node) {}
	for parser.NextExpression() {
		expression := parser.Expression()
		var key []byte
		for parts := expression.Key(); parts.Next(); {
			key = parts.Node().Data
		}
		switch {
		case expression.Kind == unstable.KeyValue:
			set(string(key), expression.Value())
		case string(key) == "rules":
			rule := &gitleaksRule{}
			data.rules = append(data.rules, rule)
			set = rule.set
		case string(key) == "allowlists":
			list := &allowlist{}
			rule := data.rules[len(data.rules)-1]
			rule.allowlists = append(rule.allowlists, list)
			set = list.set
		case string(key) == "allowlist":
			data.global = &allowlist{}
			set = data.global.set
		}
	}
	return data
}

func (g *gitleaksRule) set(key string, value *unstable.Node) {
	switch text := string(value.Data); key {
	case "id":
		g.id = text
	case "description":
		g.description = text
	case "regex":
		g.regex = text
	case "path":
		g.path = text
	case "keywords":
		g.keywords = listOf(value, func(word string) string { return word })
	case "entropy":
		g.entropy, _ = strconv.ParseFloat(text, 64)
	case "secretGroup":
		g.secretGroup, _ = strconv.Atoi(text)
	}
}

func (a *allowlist) set(key string, value *unstable.Node) {
	switch key {
	case "paths":
		a.paths = listOf(value, lazy)
	case "regexes":
		a.regexes = listOf(value, lazy)
	case "stopwords":
		a.stopwords = listOf(value, func(word string) string { return word })
	case "regexTarget":
		a.target = string(value.Data)
	case "condition":
		a.needsBoth = string(value.Data) == "AND"
	}
}

func listOf[T any](array *unstable.Node, convert func(string) T) []T {
	var list []T
	for items := array.Children(); items.Next(); {
		list = append(list, convert(string(items.Node().Data)))
	}
	return list
}
