// Command inspect checks the headers of packaged programs, which lie in NAME-SYSTEM-ARCH/bin.
// For macOS, that is all that can be checked on Linux.
package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	for _, path := range os.Args[1:] {
		folder := filepath.Base(filepath.Dir(filepath.Dir(path)))
		name := folder + "/" + filepath.Base(path)
		findings, err := inspect(path, folder)
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
			os.Exit(1)
		}
		fmt.Printf("%s: %s\n", name, findings)
	}
}

func inspect(path, folder string) (findings string, err error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	isArm := strings.HasSuffix(folder, "-arm64")
	if strings.Contains(folder, "-darwin-") {
		return inspectMachO(program, isArm)
	}
	return inspectELF(program, isArm)
}

func inspectELF(program []byte, isArm bool) (findings string, err error) {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return "", err
	}
	want := elf.EM_X86_64
	if isArm {
		want = elf.EM_AARCH64
	}
	if file.Machine != want {
		return "", fmt.Errorf("it is for %v, want %v", file.Machine, want)
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			return "", fmt.Errorf("it has a %v segment, so it depends on the distribution's libraries", segment.Type)
		}
	}
	return "static", nil
}
