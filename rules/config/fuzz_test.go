package config

import (
	"errors"
	"testing"
)

// FuzzConfig holds that any text in either file is accepted, or refused with the file's name.
func FuzzConfig(f *testing.F) {
	f.Add(everyKey, "")
	f.Add("version: 1\nrisk: &r {<<: *r}\n", "packs: [core]\n")
	f.Add("\ufeffversion: 1\r\n---\n", "overrides: {core/a: off}\ncustom: [{id: a}]\n")
	f.Add("\xff\xfev\x00:\x00", "a:\u00a0b")
	f.Fuzz(func(t *testing.T, viberevert, revet string) {
		settings, err := Source{Viberevert: []byte(viberevert), Revet: []byte(revet)}.Parse()
		if err == nil {
			if settings == nil {
				t.Fatal("neither a config nor an error")
			}
			return
		}
		if mistake, ok := errors.AsType[*Error](err); !ok || mistake.File == "" || mistake.Problem == "" {
			t.Fatalf("the error does not say what is wrong where: %v", err)
		}
	})
}
