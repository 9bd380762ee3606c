"""Text in, bytes out, and the data that ships with the package."""

import codecs
import os
import tempfile
import threading
from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from vlm_conform.errors import InputError
from vlm_conform.text import well_formed

_PACKAGE = Path(__file__).resolve().parent.parent
# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def bundled(name: str) -> Path:
    """`cases` or `fixtures/images`: inside the wheel, or at the root of a checkout."""
    in_wheel = _PACKAGE / "bundled" / name
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent.parent / name


def require(path: Path) -> None:
    """Raise InputError, with the nearest name beside it, unless the path exists."""
    try:
        path.stat()
    except FileNotFoundError:
        raise InputError("does not exist", place=str(path), hint=_nearest_name(path)) from None
    except (OSError, ValueError) as cause:
        reason = getattr(cause, "strerror", cause)
        raise InputError(f"cannot be read ({reason})", place=str(path)) from None


def _nearest_name(path: Path) -> str:
    with suppress(OSError):
        for name in get_close_matches(path.name, [one.name for one in path.parent.iterdir()], n=1):
            return f"Did you mean '{name}'?"
    return ""


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Sorted, and without hidden files and folders. Nothing else is passed over in silence."""

    def refuse(cause: OSError) -> None:
        raise InputError(f"cannot be read ({cause.strerror})", place=cause.filename)

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        files += [path for path in paths if path.suffix.lower() in suffixes]
    for file in files:
        if well_formed(str(file)) != str(file):
            raise InputError("has a name that is not UTF-8", place=str(file), hint="Rename it.")
    return sorted(files)


def encoding_of(start: bytes) -> str:
    """The encoding of a text file, from its first bytes."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) >= 4 and start[0] and start[2] and not start[1] and not start[3]:
        return "utf-16-le"
    if len(start) >= 4 and start[1] and start[3] and not start[0] and not start[2]:
        return "utf-16-be"
    return "utf-8-sig"


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe reports no size; a plain file spares us a buffer as large as the limit.
            data = file.read(min(size or limit, limit) + 1)
    except OSError as cause:
        raise InputError(f"cannot be read ({cause.strerror})", place=str(path)) from None
    if len(data) > limit:
        raise InputError(f"is larger than the limit of {limit // 2**20} MiB", place=str(path))
    return data


def read_text(path: Path, limit: int) -> str:
    data = read_bytes(path, limit)
    try:
        text = data.decode(encoding_of(data[:4]))
    except UnicodeDecodeError as cause:
        line = data.count(b"\n", 0, cause.start) + 1
        raise InputError(
            "is not UTF-8 or UTF-16 text", place=f"{path}:{line}", hint="Save it as UTF-8."
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    path = path.resolve() if path.is_symlink() else path
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as cause:
        raise InputError(f"cannot be written ({cause.strerror})", place=str(path)) from None


def check_writable(path: Path) -> None:
    """Raise InputError now, if `write_atomically` would at the end. Makes the file's folder."""
    try:
        folder = path.resolve().parent
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        if path.exists():
            path.open("ab").close()
    except OSError as cause:
        raise InputError(f"cannot be written ({cause.strerror})", place=str(path)) from None
