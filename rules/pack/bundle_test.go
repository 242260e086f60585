package pack

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

//go:generate go test -run TestBundleHasThePacks -update

var update = flag.Bool("update", false, "write the packs into "+bundleFile)

const bundleFile = "bundle_generated.go"

// Parsing a pack takes longer than all else that the gate does, so the programs have the packs as Go values.
func TestBundleHasThePacks(t *testing.T) {
	var packs []bundledPack
	for _, file := range must(filepath.Glob("packs/*.yaml")) {
		var content struct {
			Pack    string `yaml:"pack"`
			Version int    `yaml:"version"`
			Rules   []Rule `yaml:"rules"`
		}
		decoder := yaml.NewDecoder(bytes.NewReader(must(os.ReadFile(file))))
		decoder.KnownFields(true)
		if err := decoder.Decode(&content); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		packs = append(packs, bundledPack{name: strings.TrimSuffix(filepath.Base(file), ".yaml"), rules: content.Rules})
	}
	if *update {
		source := "// Code generated from packs/*.yaml by `go generate ./rules/pack`. DO NOT EDIT.\n\n" +
			"package pack\n\n" +
			"var bundle = " + literal(reflect.ValueOf(packs), true)
		if err := os.WriteFile(bundleFile, must(format.Source([]byte(source))), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !reflect.DeepEqual(packs, bundle) {
		t.Errorf("%s is out of date; run `go generate ./rules/pack`", bundleFile)
	}
}

// literal writes a value as Go, without its zero fields, and with a line for each rule.
func literal(value reflect.Value, withType bool) string {
	var parts []string
	switch value.Kind() {
	case reflect.Struct:
		for field, member := range value.Fields() {
			if !member.IsZero() {
				parts = append(parts, field.Name+": "+literal(member, true))
			}
		}
	case reflect.Slice:
		for _, element := range value.Seq2() {
			parts = append(parts, literal(element, false))
		}
	case reflect.String:
		return fmt.Sprintf("%q", value.String())
	default:
		return fmt.Sprint(value)
	}
	text := strings.Join(parts, ", ")
	if kind := value.Type(); kind == reflect.TypeOf(bundle) || kind == reflect.TypeFor[[]Rule]() {
		text = "\n" + strings.Join(parts, ",\n") + ",\n"
	}
	if withType {
		return strings.ReplaceAll(value.Type().String(), "pack.", "") + "{" + text + "}"
	}
	return "{" + text + "}"
}
