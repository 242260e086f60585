# meanwhile WORD ACTION ARGS... runs viberevert with the ARGS. When that first calls git with WORD in an
# argument, the shell command ACTION runs before git does. So another program's work lands at an exact point.
meanwhile() {
	shim=$(mktemp -d "$HOME/shim.XXXXXX")
	printf '%s\n' "$2" >"$shim/action"
	cat >"$shim/git" <<-SHIM
		#!/bin/sh
		case "\$*" in *'$1'*)
			mkdir '$shim/done' 2>/dev/null && (cd '$PWD' && . '$shim/env' && sh -e '$shim/action') </dev/null >&2
		esac
		exec '$(command -v git)' "\$@"
	SHIM
	printf 'unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_LITERAL_PATHSPECS; PATH="%s"\n' "$PATH" >"$shim/env"
	chmod +x "$shim/git"
	shift 2
	status=0
	PATH=$shim:$PATH git-viberevert "$@" || status=$?
	test -d "$shim/done" || { echo 'meanwhile: the action never ran' >&2; return 99; }
	return $status
}

# Points in an apply: the plan is made but no file has been read again; all is checked but nothing written.
# The first needs a plan that deletes a file, and the second one that changes the index.
PLANNED=user-ignore
PREPARED=--index-info
