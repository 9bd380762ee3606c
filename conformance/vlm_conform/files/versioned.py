"""Reads a JSON file of our own, which says in `format` what releases can open it."""

from pathlib import Path
from typing import TypeVar

import msgspec

from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_text

T = TypeVar("T")


class _Header(msgspec.Struct):
    format: int


def read_versioned(path: Path, kind: type[T], *, version: int, limit: int, misfit: str) -> T:
    """`misfit` is what to say of sound JSON that is not of this kind."""
    text = read_text(path, limit)
    try:
        # First, since a newer format may not fit the type.
        found = msgspec.json.decode(text, type=_Header).format
        if found != version:
            raise InputError(
                f"has format {found}, and this release reads format {version}",
                place=str(path),
                hint="Upgrade vlm-conform to read it." if found > version else "",
            )
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as cause:
        raise InputError(f"{misfit}: {cause}", place=str(path)) from None
    except (msgspec.DecodeError, RecursionError) as cause:
        raise InputError(f"is damaged: {cause}", place=str(path)) from None
