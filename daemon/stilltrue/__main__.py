"""The entry point. Hooks and shell prompts are dispatched before click is imported, because they run very often."""

import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # names in git and in memory files are UTF-8, whatever the locale
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "stilltrue", *sys.argv[1:]])
    # Nearly all that a check allocates lives until its end, so frequent collections only cost time.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    if "--no-ledger" not in arguments and arguments != ["inbox", "--count"]:
        from stilltrue import homes
        from stilltrue.system import known_encodings

        known_encodings.folder = homes.state("encodings")
    asks_for_help = "--help" in arguments or "-h" in arguments
    if arguments[:1] == ["agent-hook"] and not asks_for_help:
        from stilltrue.agents.hook import serve

        serve(arguments[1:])
    elif arguments[:1] == ["git-hook"]:
        from stilltrue.cli.git_hook import report

        report(arguments[1:])
    elif arguments == ["inbox", "--count"]:
        from stilltrue.cli.prompt_count import show

        show()
    else:
        from stilltrue.cli.main import run

        try:
            run(arguments)
        finally:
            gc.freeze()  # spares the interpreter's last collections, which are a tenth of a repeat check


if __name__ == "__main__":
    main()
