"""What a kind of reference has to provide."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from stilltrue.index.view import RepositoryView
from stilltrue.judge.case import Case, Verdict
from stilltrue.model import Form, Reference
from stilltrue.notes.terms.mention import Mention


class Sample(NamedTuple):
    """A note, a change that breaks it, and the expected verdict. The model tests replay the sample of every kind."""

    note: str
    before: Mapping[str, str]  # the files with which the note holds
    after: Mapping[str, str | None]  # what breaks it; None deletes a file
    status: str
    severity: str = "error"
    subject: str = ""  # of the commit that breaks it, where that matters


class Kind(NamedTuple):
    name: str
    forms: tuple[Form, ...]  # of the mentions that `extract` is given
    extract: Callable[[Mention], Iterable[Reference]]
    judge: Callable[[Case, RepositoryView], Verdict]  # may be called again for one case, so it changes nothing
    sample: Sample
    # Sees all of this kind's verdicts on one memory, if one of them is a finding, and returns them in their order.
    review: Callable[[Sequence[Case], Sequence[Verdict]], Sequence[Verdict]] = lambda _, verdicts: verdicts
    names_files: bool = False
