"""What to write into a CAS."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from cassis_segmenter.errors import OptionError
from cassis_segmenter.uima import names

Profile = Literal["auto", "ctakes", "dkpro", "both"]
Tables = Literal["rows", "exclude"]
Existing = Literal["replace", "keep", "fail"]

_TYPE_NAME = re.compile(r"[A-Za-z]\w*(\.[A-Za-z]\w*)*", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Options:
    profile: Profile = "auto"
    sentence_type: str | None = None
    views: Sequence[str] = ()
    skip_segments: Sequence[str] = ()
    tables: Tables = "rows"
    existing: Existing = "replace"
    non_sentences: bool = True

    def __post_init__(self) -> None:
        for name, kind in (("profile", Profile), ("tables", Tables), ("existing", Existing)):
            if getattr(self, name) not in get_args(kind):
                raise OptionError(f"{name} must be one of {', '.join(get_args(kind))}")
        for name in ("views", "skip_segments"):
            if isinstance(getattr(self, name), str):
                raise OptionError(f"{name} must be a list of names, not one string")
        custom = self.sentence_type
        if custom is None:
            return
        if not _TYPE_NAME.fullmatch(custom):
            raise OptionError("the sentence type must be a name such as org.example.Sentence")
        taken = (names.NON_SENTENCE, names.CTAKES_SEGMENT, names.DKPRO_DIV, *names.SUPERTYPES)
        if custom in taken or custom.startswith(("uima.cas.", "uima.tcas.")):
            raise OptionError(f"{custom} has another job and cannot be the sentence type")
