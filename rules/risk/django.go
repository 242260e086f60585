package risk

import (
	"slices"
	"strconv"
	"strings"

	"viberevert/rules/pack"
)

// Django writes AlterField for any change of a field, also of its default or its help text.
// Only the field's earlier definition tells whether the column changes.

// call is a call of Python, or a tuple. Positional arguments are under their numbers.
type call struct {
	name      string
	arguments map[string]string
}

// parseCall reads the call that code starts with.
func parseCall(code string) call {
	name, rest, _ := strings.Cut(code, "(")
	parsed := call{name: strings.TrimSpace(name[strings.LastIndexByte(name, '.')+1:]), arguments: map[string]string{}}
	depth, start := 0, 0
	for at := 0; at < len(rest) && depth >= 0; at++ {
		switch rest[at] {
		case '"', '\'':
			at = min(len(rest), endOfString(rest, at)) - 1
			continue
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		isComma := depth == 0 && rest[at] == ','
		if isComma || depth < 0 {
			parsed.add(strings.TrimSpace(rest[start:at]))
			start = at + 1
		}
	}
	return parsed
}

func (c call) add(argument string) {
	key, value, isNamed := strings.Cut(argument, "=")
	if !isNamed || strings.ContainsAny(key, `("'`) {
		key, value = strconv.Itoa(len(c.arguments)), argument
	}
	if value = strings.Trim(value, `"' `); value != "" {
		c.arguments[strings.TrimSpace(key)] = value
	}
}

func (c call) argument(position int, name string) string {
	if value, isNamed := c.arguments[name]; isNamed {
		return value
	}
	return c.arguments[strconv.Itoa(position)]
}

// fieldOperation matches the operations that define a field.
var fieldOperation = lazyRegexp(`\b(AddField|AlterField|CreateModel)\s*\(`)

// lastDefinition returns how a migration leaves a field, or nothing.
func lastDefinition(migration, model, field string) (definition string) {
	for _, at := range fieldOperation().FindAllStringIndex(migration, -1) {
		operation := parseCall(migration[at[0]:])
		if operation.name != "CreateModel" {
			if strings.EqualFold(operation.argument(0, "model_name"), model) && operation.argument(1, "name") == field {
				definition = operation.argument(2, "field")
			}
		} else if strings.EqualFold(operation.argument(0, "name"), model) {
			for _, pair := range parseCall("(" + strings.TrimPrefix(operation.argument(1, "fields"), "[")).arguments {
				if named := parseCall(pair); named.arguments["0"] == field {
					definition = named.arguments["1"]
				}
			}
		}
	}
	return definition
}

// harmlessOptions do not change what a column can hold.
var harmlessOptions = strings.Fields("default db_default choices help_text verbose_name blank editable validators " +
	"related_name related_query_name error_messages upload_to storage limit_choices_to auto_now auto_now_add " +
	"serialize auto_created db_index db_comment")

// levelCapOfAlterField compares a field with its definition in an earlier migration.
func (run *inspection) levelCapOfAlterField(file *changedFile, code string) pack.Level {
	operation := parseCall(code)
	model, field := operation.argument(0, "model_name"), operation.argument(1, "name")
	now := parseCall(operation.argument(2, "field"))
	for earlier := range run.earlierMigrations(file) {
		if !strings.Contains(earlier, field) {
			continue
		}
		if definition := lastDefinition(earlier, model, field); definition != "" {
			if acceptsAllValuesOf(now, parseCall(definition)) {
				return pack.Low
			}
			return ""
		}
	}
	if slices.ContainsFunc(harmlessOptions, func(option string) bool { return now.arguments[option] != "" }) {
		return pack.Medium // that option may be all that is new
	}
	return ""
}

// acceptsAllValuesOf reports whether a field can hold every value that it could before.
func acceptsAllValuesOf(now, before call) bool {
	if now.name != before.name {
		return false
	}
	for _, options := range []map[string]string{now.arguments, before.arguments} {
		for option := range options {
			was, is := before.arguments[option], now.arguments[option]
			oldSize, _ := strconv.Atoi(was) // zero for all but a number
			newSize, _ := strconv.Atoi(is)
			switch {
			case strings.EqualFold(was, is), slices.Contains(harmlessOptions, option):
			case option == "null" && is == "True":
			case strings.HasPrefix(option, "max_") && 0 < oldSize && oldSize < newSize:
			default:
				return false
			}
		}
	}
	return true
}
