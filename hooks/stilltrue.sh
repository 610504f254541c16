#!/bin/sh
# The part that stilltrue's git hooks share. $1 is the hook's name. It always ends with status 0.
program=@PROGRAM@
state=@STATE@
[ -x "$program" ] || exit 0
umask 077

# Tell the daemon to look here. One file a repository, so the spool stays small with no daemon to empty it.
[ -d "$state/spool" ] || mkdir -p "$state/spool" || exit 0
printf '%s\n' "$PWD" >"$state/spool/${#PWD}-${PWD##*/}"

case $1 in
post-commit) since='HEAD^' ;;
post-merge) since=ORIG_HEAD ;;
*) exit 0 ;;
esac

git_dir=.git
if [ -f .git ]; then IFS= read -r git_dir <.git; git_dir=${git_dir#gitdir: }; fi
if [ -d "$git_dir/rebase-merge" ] || [ -d "$git_dir/rebase-apply" ]; then exit 0; fi

# Python starts only if something was deleted or renamed, or a file that defines commands was changed.
changes=$(git diff-tree -r --no-renames --name-status --diff-filter=DMT "$since" HEAD --) || exit 0
case "
$changes
" in
*"
D	"*) ;;
*package.json[!.]* | *pyproject.toml* | *[Mm]akefile* | *.mk[!a-z]* | *[Jj]ustfile* | *.just[!a-z]* | *[Tt]askfile*) ;;
*) exit 0 ;;
esac

# The check stops itself in time. The timer is for a program too broken to do that.
output=$state/hook-output.$$
"$program" git-hook "$1" >"$output" &
checker=$!
(sleep "${STILLTRUE_HOOK_SECONDS:-2}" && kill -9 "$checker") >/dev/null 2>&1 &
timer=$!
if wait "$checker"; then cat "$output"; fi
kill "$timer"
rm -f "$output"
exit 0
