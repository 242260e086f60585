# What follows this block runs first, in a subshell, so that no `exit` there skips the check.
viberevert_rest=$(sed '1,/^[[:space:]]*# viberevert:end:viberevert-husky-pre-commit/d' "$0") || exit
(eval "$viberevert_rest")
viberevert_status=$?
[ "$viberevert_status" -eq 0 ] || exit "$viberevert_status"
