#!/bin/sh
# The part that stilltrue's git hooks share. $1 is the hook's name, and $2 is set if git's settings name it. It
# always ends with status 0.
program=@PROGRAM@
state=@STATE@
[ -x "$program" ] || exit 0
case $1 in
post-commit | post-merge | post-checkout | post-rewrite) ;;
*) exit 0 ;;
esac
# Git runs a hook from its settings even when it is told to run none.
if [ -n "$2" ] && folder=$(git config core.hooksPath) && [ "${folder:-/dev/null}" = /dev/null ]; then exit 0; fi
umask 077
is_confined=

# Tell the daemon to look here. One file a repository, so the spool stays small with no daemon to empty it.
# An agent's sandbox lets nothing be written there.
[ -d "$state/spool" ] || mkdir -p "$state/spool"
printf '%s\n' "$PWD" >"$state/spool/${#PWD}-${PWD##*/}" || is_confined=1

case $1 in
post-commit | post-merge) ;;
*) exit 0 ;;
esac

git_dir=.git
if [ -f .git ]; then IFS= read -r git_dir <.git; git_dir=${git_dir#gitdir: }; fi
if [ -d "$git_dir/rebase-merge" ] || [ -d "$git_dir/rebase-apply" ]; then exit 0; fi

# Python starts only if something was deleted, or a change touches the list that the last check left. Its format is in
# workspaces/hook_list.py. A list that is missing, or was made at this very commit, says nothing.
cd -P . || exit 0
list=$state/watched$PWD/.list

# Prints the changed files whose lines have to be read. Fails if Python must start in any case.
choose_files='
NR == FNR && $1 == "" && $2 == "*" { exit 1 }
NR == FNR { if (FNR > 1) { if ($1 == "") said[$2]; else if ($2 == ">") set[$1]; else if ($2 == "+") folder[$1 "/"]; else if ($2 == "") whole[$1]; else worded[$1] } next }
{ changed = 1 }
$1 == "D" || $1 == "T" || $2 ~ /^"/ || $2 in whole { exit 1 }
$1 == "A" && $2 ~ /(^|\/)((CLAUDE|AGENTS|GEMINI|QWEN|CODEBUDDY|[Aa]gents|[Cc]laude|[Gg]emini)[.a-z]*\.(md|MD)|\.[a-z]*rules|(\.[a-z]*|memory-bank)\/.*\.mdc?)$/ { exit 1 }
$1 == "A" { for (name in folder) if (index($2, name) == 1) exit 1 }
$1 == "A" { above = $2; if (!sub(/\/[^\/]*$/, "", above)) above = "."; if (above in set) exit 1 }
$2 in worded { print $2 }
END {
    if (!changed) exit 1
    for (words in said) awaited = 1
    messages = "git rev-list --format=%B " since "..HEAD"
    while (awaited && (messages | getline line) > 0)
        if (line !~ /^commit [0-9a-f]+$/) for (words in said) if (index(line, words)) exit 1
}'

# Fails if a file has lost one of its words, or too many lines. A word is kept only if the same hunk has it again in the
# same setting: the line's first mark, what leads up to the word, and what comes next. So `lint:js` does not keep `lint`.
read_changes='
function count(line, word, step,    at, seen, before, after, first) {
    while (at = index(substr(line, seen + 1), word)) {
        seen += at
        if (substr(" " line, seen, 1) substr(line, seen + length(word), 1) ~ /[A-Za-z0-9_]/) continue
        before = substr(line, 1, seen - 1)
        after = substr(line, seen + length(word), 80)
        gsub(/[ \t]+/, " ", before)
        first = substr(before, 1, 2)
        match(after, /^[ \t]*[^ \t]?/)
        if (after ~ /^:[^ \t]/) RLENGTH++
        lost[hunk, word, first, substr(before, length(before) > 16 ? length(before) - 15 : 1), substr(after, 1, RLENGTH)] += step
    }
}
NR == FNR { if ($2 ~ /^-[0-9]+$/) { if (!($1 in slack) || -$2 < slack[$1]) slack[$1] = -$2 } else if ($2 != "") words[$1, ++size[$1]] = $2; next }
/^diff --git / { in_hunks = 0 }
/^@@/ { hunk++ }
!in_hunks { if (/^--- a\//) file = substr($1, 7); in_hunks = /^@@/; next }
/^[-+]/ {
    step = /^-/ ? 1 : -1
    shorter[file] += step
    for (n = 1; n <= size[file]; n++) count(substr($0, 2), words[file, n], step)
    # A comment or a string that opens in one hunk and closes in another takes in the lines between them.
    opened[hunk] += step * (gsub(/\/\*|<!--/, "") - gsub(/\*\/|-->/, ""))
    quotes[hunk] += gsub(/"""/, "")
}
END {
    for (key in opened) if (opened[key] || quotes[key] % 2) exit 1
    for (key in lost) if (lost[key] > 0) exit 1
    for (file in slack) if (shorter[file] > slack[file]) exit 1
}'

is_harmless_since() {
    files=$(git -c core.quotePath=false diff-tree -r -t --no-renames --name-status "$1" HEAD -- |
        awk -F '\t' -v since="$1" "$choose_files" "$list" -) || return
    [ -n "$files" ] || return 0
    set -f
    IFS='
'
    git -c core.quotePath=false --literal-pathspecs diff-tree -r -U0 --text --no-renames --no-ext-diff --no-textconv \
        "$1" HEAD -- $files | awk -F '\t' "$read_changes" "$list" -
}

# This commit is also judged alone, since it may take away what an earlier one brought back.
is_harmless() {
    [ -r "$list" ] && IFS= read -r listed <"$list" && is_harmless_since "$listed" || return
    if [ "$1" = post-merge ]; then is_harmless_since ORIG_HEAD; else is_harmless_since HEAD^; fi
}
if (is_harmless "$1"); then exit 0; fi

# The check stops itself in time. The timer is for a program too broken to do that.
output=$state/hook-output.$$
if [ -n "$is_confined" ]; then output=$git_dir/stilltrue-output.$$; fi
"$program" git-hook "$1" >"$output" &
checker=$!
(sleep "${STILLTRUE_HOOK_SECONDS:-2}" && sleep 0.5 && kill -9 "$checker") >/dev/null 2>&1 &
timer=$!
if wait "$checker"; then cat "$output"; fi
kill "$timer"
rm -f "$output"
exit 0
