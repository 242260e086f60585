// Stands in for libgit2's network code, which is not compiled: transport is stock git's job.
#include <git2/errors.h>
#include <stdbool.h>

static int offline(void) {
	git_error_set_str(GIT_ERROR_NET, "libgit2 is linked without its network code");
	return GIT_ERROR;
}

bool git_http__expect_continue;

int git_transport_ssh_global_init(void) { return GIT_OK; }
int git_smart_subtransport_git(void *out, void *owner, void *param) { return offline(); }
int git_smart_subtransport_http(void *out, void *owner, void *param) { return offline(); }
