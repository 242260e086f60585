#!/bin/sh
# load.sh [SAMPLE] fills the new repository in the current folder, with stock git alone. The default is sample.txt.
# Contents are gzipped and in base64.
#   object STORE TYPE ID CONTENT
#   ref NAME ID
#   file PATH CONTENT       in the git directory
#   work PATH CONTENT       in the working tree
set -e
decode() { printf %s "$1" | base64 -d | gzip -d; }
put() { mkdir -p "$(dirname "$1")" && decode "$2" >"$1"; }
top=$(git rev-parse --git-dir)
while read -r kind name a b c; do
	case $kind in
	object)
		mkdir -p "$top/$name"
		test "$(decode "$c" | GIT_OBJECT_DIRECTORY="$top/$name" git hash-object -w --literally -t "$a" --stdin)" = "$b"
		;;
	ref) git update-ref "$name" "$a" ;;
	file) put "$top/$name" "$a" ;;
	work) put "$name" "$a" ;;
	esac
done <"${1:-$(dirname "$0")/sample.txt}"
