# A hook that was here before this one still runs. It may find its work by its own name, or
# by the files beside it, so it is started from a folder of links that looks as this one did.
if [ -x "$0.viberevert-chained" ]; then
  hooks=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P) || exit
  view=$(mktemp -d "$hooks.XXXXXX" 2>/dev/null) || exec "$0.viberevert-chained" "$@"
  trap 'rm -rf -- "$view"' EXIT
  trap 'exit 130' HUP INT TERM
  for file in "$hooks"/* "$hooks"/.[!.]*; do
    [ ! -e "$file" ] || ln -s "$file" "$view/"
  done
  ln -sf "$hooks/pre-push.viberevert-chained" "$view/pre-push"
  "$view/pre-push" "$@"
  exit
fi
