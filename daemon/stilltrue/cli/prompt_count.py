"""`inbox --count`, cheap enough for a shell prompt: it reads one small file that the ledger keeps up to date."""

from stilltrue import homes


def show() -> None:
    try:
        with open(homes.state("count"), encoding="ascii") as stream:
            print(int(stream.read()))
    except (OSError, ValueError):
        print(0)
