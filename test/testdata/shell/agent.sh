# A scripted agent. Scripts source this file, and call turn, step, rest and quit.
event() { printf '{"session_id":"%s","cwd":"%s","hook_event_name":"%s"%s}' "${AGENT:-a}" "$PWD" "$2" "$3" | viberevert-gate "$1" >/dev/null; }
turn() { event turn-start UserPromptSubmit ',"prompt":"'"$1"'"'; }
step() {
	call=',"tool_name":"Bash","tool_input":{"command":"'"$1"'"}'
	event pre-bash PreToolUse "$call" && sh -c "$1" && event post-tool PostToolUse "$call"
}
rest() { event stop Stop; }
quit() { git viberevert end >/dev/null; }

# age DAYS moves the timelines of all sessions that far into the past.
age() {
	then=$(($(date +%s) - $1 * 86400))
	day=$(date -u -d "@$then" +%F 2>/dev/null || date -u -r "$then" +%F)
	for timeline in "$(git rev-parse --git-common-dir)"/viberevert/sessions/*/timeline.jsonl; do
		sed "s/\"at\":\"[0-9-]*T/\"at\":\"${day}T/" "$timeline" >"$timeline.new" && mv "$timeline.new" "$timeline"
	done
}

# token prints a fake secret, and objects all that an object database holds.
token() { printf '%s_%s\n' ghp "${1:-k8Zq}"3VtR7mWx2LpB9nYc4HdJ6sFg1QaE5uTo; }
objects() { GIT_OBJECT_DIRECTORY=$1 git cat-file --batch-all-objects --batch; }

# unpack leaves each object of the repository only as a loose file, which a test can then damage.
# A checkpoint also writes a pack whenever some git on the machine may be cleaning.
unpack() {
	packs=$(mktemp -d)
	find .git/objects/pack -type f -exec mv {} "$packs" \;
	for pack in "$packs"/*.pack; do [ ! -e "$pack" ] || git unpack-objects -q <"$pack"; done
}

# documented PAGE HEADING prints the shell commands that a page shows under a heading.
documented() {
	awk -v heading="$2" '/^##+ / && !code { here = substr($0, index($0, " ") + 1) == heading }
		/^```/ { code = $0 == "```sh"; next } here && code { print; found = 1 } END { if (!found) print "false" }' "$1"
}
