package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Aliases let a small file stand for a huge one, so these limits count what
// they expand to.
const (
	maxExpandedSize = 4 * maxFileSize
	maxMergeDepth   = 32
)

// decoder fills a value from yaml.v3's tree, guided by the yaml tags. The library's own decoding would not do
// for files that people type: its errors name no key and quote the value, which may be a secret. It also
// drops empty list entries and cuts 1.5 to 1 in silence.
type decoder struct {
	file     string
	expanded int // bytes and nodes read so far, counted against maxExpandedSize
}

type entry struct{ key, value *yaml.Node }

func (d *decoder) fail(node *yaml.Node, format string, args ...any) error {
	return &Error{File: d.file, Line: node.Line, Problem: fmt.Sprintf(format, args...)}
}

// resolve follows an alias, and counts the node against the limit.
func (d *decoder) resolve(node *yaml.Node) (*yaml.Node, error) {
	target := cmp.Or(node.Alias, node)
	if d.expanded += 1 + len(target.Value) + len(target.Content); d.expanded > maxExpandedSize {
		return nil, d.fail(node, "aliases expand the file beyond the limit of 4 MiB; use fewer")
	}
	return target, nil
}

// decode fills out, the setting at path. A path reads like `custom[].match`.
func (d *decoder) decode(node *yaml.Node, out reflect.Value, path string) error {
	node, err := d.resolve(node)
	if err != nil {
		return err
	}
	if isNull(node) && !strings.HasSuffix(path, "[]") {
		return nil // a key without a value keeps its default
	}
	_, decodesItself := out.Addr().Interface().(yaml.Unmarshaler)
	switch kind := out.Kind(); {
	case decodesItself && node.Kind == yaml.ScalarNode:
		err = d.scalar(node, out, path)
	case kind == reflect.Struct || kind == reflect.Map:
		err = d.mapping(node, out, path)
	case kind == reflect.Slice:
		err = d.list(node, out, path)
	default:
		err = d.scalar(node, out, path)
	}
	if err != nil {
		return err
	}
	if err := checkAndNormalize(out, path); err != nil {
		return d.fail(node, "%s %v", describe(path), err)
	}
	return nil
}

// scalar decodes a single value: text, a number or a boolean.
func (d *decoder) scalar(node *yaml.Node, out reflect.Value, path string) error {
	if strings.ContainsRune(node.Value, utf8.RuneError) {
		return d.fail(node, "%s is not UTF-8 text; save the file as UTF-8", describe(path))
	}
	want := "text; put it in quotes"
	if out.Kind() != reflect.String {
		node = &yaml.Node{Kind: node.Kind, Value: node.Value, Line: node.Line} // quotes do not matter
	}
	if out.Kind() == reflect.Bool {
		want = "true or false"
	} else if out.CanInt() {
		want = "a whole number"
	}
	err := node.Decode(out.Addr().Interface())
	isFraction := out.CanInt() && strings.Contains(strings.TrimSuffix(node.Value, ".0"), ".")
	if err != nil || node.Kind != yaml.ScalarNode || isFraction {
		return d.fail(node, "%s must be %s", describe(path), want)
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, out reflect.Value, path string) error {
	if node.Kind != yaml.SequenceNode {
		return d.fail(node, `%s must be a list; put each entry on a line of its own, after "- "`, describe(path))
	}
	out.Set(reflect.MakeSlice(out.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := d.decode(item, out.Index(i), path+"[]"); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, out reflect.Value, path string) error {
	entries, err := d.entries(node, path, 0)
	if err != nil {
		return err
	}
	if out.Kind() == reflect.Map {
		return d.fillMap(entries, out, path)
	}
	fields := fieldsOf(out.Type())
	for _, e := range entries {
		field, known := fields[e.key.Value]
		if !known {
			return d.unknownKey(e.key, fields, path)
		}
		err := d.decode(e.value, out.FieldByIndex(field.Index), strings.TrimPrefix(path+"."+e.key.Value, "."))
		if err != nil {
			return err
		}
	}
	isVersion := func(e entry) bool { return e.key.Value == "version" }
	needsVersion := path == "" && d.file == ViberevertFile
	if needsVersion && !slices.ContainsFunc(entries, isVersion) {
		return d.fail(node, `"version" is missing; add the line "version: 1"`)
	}
	return nil
}

func (d *decoder) fillMap(entries []entry, out reflect.Value, path string) error {
	out.Set(reflect.MakeMap(out.Type()))
	for _, e := range entries {
		value := reflect.New(out.Type().Elem()).Elem()
		if err := d.decode(e.value, value, path+"[]"); err != nil {
			return err
		}
		out.SetMapIndex(reflect.ValueOf(e.key.Value), value)
	}
	return nil
}

// entries lists a mapping's own entries, then those that `<<` merges into it.
func (d *decoder) entries(node *yaml.Node, path string, depth int) ([]entry, error) {
	if node.Kind != yaml.MappingNode {
		return nil, d.fail(node, `%s must hold "key: value" lines, with a space after the colon`, describe(path))
	}
	if depth > maxMergeDepth {
		return nil, d.fail(node, "merges are nested more than %d deep, or in a circle; write the keys out",
			maxMergeDepth)
	}
	var entries []entry
	var merged []*yaml.Node
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if first, seen := lines[key.Value]; seen {
			return nil, d.fail(key, "key %s is already set on line %d; keep one of the two", quoteKey(key.Value), first)
		}
		lines[key.Value] = key.Line
		switch {
		case key.Tag != "!!merge":
			entries = append(entries, entry{key, value})
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = []*yaml.Node{value}
		}
	}
	for _, source := range merged {
		source, err := d.resolve(source)
		if err != nil {
			return nil, err
		}
		inherited, err := d.entries(source, path, depth+1)
		if err != nil {
			return nil, err
		}
		for _, e := range inherited {
			if _, seen := lines[e.key.Value]; !seen {
				lines[e.key.Value] = e.key.Line
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}

// unknownKey builds the error for a key that is not valid at path, with advice on what was meant.
func (d *decoder) unknownKey(key *yaml.Node, valid map[string]reflect.StructField, path string) error {
	advice := advise(key.Value, slices.Sorted(maps.Keys(valid)))
	section, found := sectionOf(key.Value)
	switch {
	case !found:
	case d.file == RevetFile && path == "":
		advice = "it belongs in " + ViberevertFile
	case section == path:
	case section == "":
		advice = "it belongs at the top level, without indentation"
	default:
		advice = fmt.Sprintf("it belongs, indented, under %q", section)
	}
	if path != "" {
		return d.fail(key, "unknown key %s in %s; %s", quoteKey(key.Value), describe(path), advice)
	}
	return d.fail(key, "unknown key %s; %s", quoteKey(key.Value), advice)
}

// sectionOf finds the one section of .viberevert.yml that has this key, for a
// line that lost or gained its indentation. The top level is the empty section.
func sectionOf(key string) (section string, found bool) {
	top := fieldsOf(reflect.TypeFor[Config]())
	if _, found := top[key]; found {
		return "", true
	}
	var sections []string
	for name, field := range top {
		if field.Type.Kind() != reflect.Struct {
			continue
		}
		if _, found := fieldsOf(field.Type)[key]; found {
			sections = append(sections, name)
		}
	}
	return strings.Join(sections, ""), len(sections) == 1
}

// fieldsOf maps the YAML keys of a struct to its fields.
func fieldsOf(structType reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(structType) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
			fields[key] = field
		}
	}
	return fields
}

// describe names the setting at path in a sentence.
func describe(path string) string {
	if list, isEntry := strings.CutSuffix(path, "[]"); isEntry {
		return "this entry of " + describe(list)
	}
	return cmp.Or(strings.ReplaceAll(path, "[]", ""), "the file")
}
