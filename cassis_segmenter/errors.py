"""The exceptions. Their messages name a cause and a remedy, and never quote a note."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb


class SegmenterError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(SegmenterError):
    """A document or gold file cannot be used."""


class OptionError(SegmenterError, ValueError):
    """An option or a recipe has a value that cannot be used."""


class ModelError(SegmenterError):
    """A model cannot be found or loaded."""


class DeviceError(SegmenterError):
    """The device is not there, or cannot run the model."""


def describe(error: BaseException) -> str:
    """Say what went wrong in words that are safe to log.

    Other libraries quote their input, so of their errors only the class and place are kept.
    """
    if isinstance(error, SegmenterError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    frames = extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"unexpected {type(error).__name__}{place} (its message may quote a note: withheld)"


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SegmenterError(
            f"{purpose} needs the package {error.name}: install cassis-segment with the extra "
            f"[{extra}], for example `pip install '.[{extra}]'` in its checkout"
        ) from None
