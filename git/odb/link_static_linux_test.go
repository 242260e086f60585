//go:build !libgit2_shared && !static

package odb_test

import (
	"debug/elf"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	git2go "github.com/libgit2/git2go/v34"

	_ "viberevert/git/odb"
)

func TestLinksOnlyTheCLibrary(t *testing.T) {
	program, err := elf.Open("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	libraries, err := program.ImportedLibraries()
	if err != nil {
		t.Fatal(err)
	}
	glibc := regexp.MustCompile(`^(libc|libm|libresolv|libpthread|libdl|ld-linux.*)\.so`)
	for _, library := range libraries {
		if !glibc.MatchString(library) {
			t.Errorf("the program needs %s", library)
		}
	}
}

func TestLibgit2CannotConnect(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for _, scheme := range []string{"git", "http", "https", "ssh"} {
		_, err := git2go.Clone(scheme+"://"+server.Listener.Addr().String()+"/repo", t.TempDir(),
			&git2go.CloneOptions{})
		if err == nil || !strings.Contains(err.Error(), "without its network code") {
			t.Errorf("%s: got %v, want a refusal", scheme, err)
		}
	}
}
