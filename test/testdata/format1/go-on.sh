# go-on.sh FOLDER takes up open.txt and vault.txt of a format: the session goes on, and so does its backup.
set -ex
here=$(dirname "$0")
. "$here/../shell/agent.sh"
is() { test "$(cat "$1")" = "$(printf "$2")"; }
git init -q --bare --template= --object-format=sha1 vault.git
for clone in open fresh; do git init -q --template= --object-format=sha1 $clone; done
git -C vault.git config receive.denyNonFastForwards true
(cd vault.git && sh "$here/load.sh" "$1/vault.txt")
(cd open && sh "$here/load.sh" "$1/open.txt" && git reset -q)

cd fresh
git viberevert backup fetch ../vault.git
git viberevert rollback @last --apply --force
is app.txt 'start\none'
is two.txt two

cd ../open
echo payroll.csv >>.gitignore
turn three
step "echo four >four.txt"
rest
quit
test "$(git viberevert sessions | grep -c sess_)" = 1
git reflog expire --expire=now --all
git gc -q --prune=now
git viberevert backup push ../vault.git
git viberevert backup push ../vault.git | grep 'nothing new'
test "$(objects ../vault.git/objects | grep -ac 'tulip\|KEY=')" = 0
git viberevert diff @2 | grep '^+two'
git show "$(git viberevert rev-parse @3)^3:three.txt"
git viberevert rollback --apply
test "$(echo *)" = 'app.txt notes.txt payroll.csv'
is app.txt start
is .env KEY=1

cd ../fresh
git viberevert backup fetch ../vault.git
git gc -q --prune=now
git viberevert rollback @last --apply --force
test "$(echo *)" = 'app.txt four.txt notes.txt three.txt two.txt'
git viberevert rollback saved --apply --force
is app.txt start
for repository in . ../open ../vault.git; do git -C $repository fsck --strict --no-dangling; done
