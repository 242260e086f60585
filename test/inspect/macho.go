package main

import (
	"bytes"
	"crypto/sha256"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	loadCodeSignature = 0x1d
	loadBuildVersion  = 0x32
	platformMacOS     = 1
	oldestMacOS       = 12 // the oldest that Go supports
)

// systemLibraries are on every Mac.
var systemLibraries = []string{
	"/usr/lib/libSystem.B.dylib",
	"/usr/lib/libresolv.9.dylib",
	"/System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation",
	"/System/Library/Frameworks/Security.framework/Versions/A/Security",
}

func inspectMachO(program []byte, isArm bool) (findings string, err error) {
	file, err := macho.NewFile(bytes.NewReader(program))
	if err != nil {
		return "", err
	}
	want := macho.CpuAmd64
	if isArm {
		want = macho.CpuArm64
	}
	if file.Cpu != want || file.Type != macho.TypeExec {
		return "", fmt.Errorf("it is a file of type %v for %v, want a program for %v", file.Type, file.Cpu, want)
	}
	if err := checkSystemVersion(file); err != nil {
		return "", err
	}
	libraries, err := checkLibraries(file)
	if err != nil {
		return "", err
	}
	signed := "no signature, which Intel Macs allow"
	if fields := loadCommand(file, loadCodeSignature); fields != nil {
		signed, err = "valid ad-hoc signature", checkSignature(program, fields[0])
	} else if isArm {
		err = errors.New("it has no signature, so macOS would kill it")
	}
	return fmt.Sprintf("macOS %d or later; %s; %s; NOT run", oldestMacOS, libraries, signed), err
}

// loadCommand returns the first two fields of a load command, or nil if the file lacks it.
func loadCommand(file *macho.File, kind uint32) []uint32 {
	for _, load := range file.Loads {
		if raw := load.Raw(); file.ByteOrder.Uint32(raw) == kind {
			return []uint32{file.ByteOrder.Uint32(raw[8:]), file.ByteOrder.Uint32(raw[12:])}
		}
	}
	return nil
}

func checkSystemVersion(file *macho.File) error {
	want := []uint32{platformMacOS, oldestMacOS << 16}
	if fields := loadCommand(file, loadBuildVersion); !slices.Equal(fields, want) {
		return fmt.Errorf("its platform and version are %#x, want macOS %d", fields, oldestMacOS)
	}
	return nil
}

func checkLibraries(file *macho.File) (names string, err error) {
	libraries, err := file.ImportedLibraries()
	for i, library := range libraries {
		if !slices.Contains(systemLibraries, library) {
			return "", fmt.Errorf("it needs %s, which is no part of macOS", library)
		}
		libraries[i] = path.Base(library)
	}
	return strings.Join(libraries, ", "), err
}

// codeDirectory starts the part of a signature that has a hash for each page of the program.
type codeDirectory struct {
	Magic, Length, Version, Flags       uint32
	HashOffset, NameOffset              uint32
	SpecialSlots, Pages, SignedBytes    uint32
	HashSize, HashType, Platform, Shift uint8
}

// checkSignature compares each page with its hash, as the kernel does when it loads the page.
func checkSignature(program []byte, start uint32) error {
	const directoryMagic, firstPartOffset = 0xfade0c02, 16
	signature := program[start:]
	part := signature[binary.BigEndian.Uint32(signature[firstPartOffset:]):]
	var directory codeDirectory
	if _, err := binary.Decode(part, binary.BigEndian, &directory); err != nil {
		return err
	}
	if directory.Magic != directoryMagic || directory.SignedBytes != start {
		return errors.New("its signature does not cover the whole program")
	}
	hashes := part[directory.HashOffset:]
	for page := range slices.Chunk(program[:start], 1<<directory.Shift) {
		if hash := sha256.Sum256(page); !bytes.HasPrefix(hashes, hash[:]) {
			return errors.New("a page differs from its signature")
		}
		hashes = hashes[sha256.Size:]
	}
	return nil
}
