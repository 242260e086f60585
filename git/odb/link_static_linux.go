//go:build !libgit2_shared && !static

package odb

// Debian's shared libgit2 loads TLS, SSH and Kerberos libraries and parses the
// system's certificates at every start, which takes longer than a small
// checkpoint. Its network code is of no use here, as transport is stock git's
// job. So link the static archive, and define that code's entry points first:
// the linker then leaves it out, and any attempt to connect fails.
//
// Build with -tags libgit2_shared where libgit2 is not Debian's.

/*
#cgo LDFLAGS: -Wl,--as-needed -l:libgit2.a -l:libmbedcrypto.a -l:libhttp_parser.a -l:libpcre2-8.a -l:libz.a
#include <git2/errors.h>

static int offline(void) {
	git_error_set_str(GIT_ERROR_NET, "libgit2 is linked without its network code");
	return GIT_ERROR;
}

int git_mbedtls_stream_global_init(void) { return GIT_OK; }
int git_transport_ssh_global_init(void) { return GIT_OK; }

int git_socket_stream_new(void *out, const char *host, const char *port) { return offline(); }
int git_mbedtls_stream_new(void *out, const char *host, const char *port) { return offline(); }
int git_mbedtls_stream_wrap(void *out, void *in, const char *host) { return offline(); }
int git_mbedtls__set_cert_location(const char *file, const char *path) { return offline(); }
int git_smart_subtransport_ssh(void *out, void *owner, void *param) { return offline(); }
int git_http_auth_negotiate(void *out, const void *url) { return offline(); }
*/
import "C"
