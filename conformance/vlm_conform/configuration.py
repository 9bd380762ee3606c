"""Combines the sources of a run's settings: flags, then the environment, then a settings file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vlm_conform.errors import InputError
from vlm_conform.options import OPTIONS
from vlm_conform.settings import Settings
from vlm_conform.settings_file import file_values


def resolve_settings(flags: Mapping[str, Any]) -> Settings:
    return checked_settings(resolve_values(flags))


def resolve_values(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Each option that is set anywhere, whole from the first source that sets it."""
    return file_values(Path()) | chosen_values(flags, os.environ)


def chosen_values(flags: Mapping[str, Any], environment: Mapping[str, str]) -> dict[str, Any]:
    """The options set by a flag or else by the environment, parsed."""
    values: dict[str, Any] = {}
    for option in OPTIONS:
        given = flags.get(option.name)
        if given is not None and given not in ((), []):
            values[option.name] = option.value(given, option.short or option.flag)
        elif text := environment.get(option.variable, "").strip():
            values[option.name] = option.value(
                text.splitlines() if option.repeats else text, option.variable
            )
    return values


def checked_settings(values: Mapping[str, Any]) -> Settings:
    if not values.get("endpoint"):
        raise InputError(
            "no endpoint is given", hint="Try: vlm-conform --endpoint http://localhost:8000"
        )
    settings = Settings(**values)
    if settings.stop and not settings.launch:
        raise InputError("needs --launch", place="--stop")
    if "{port}" in settings.endpoint and "{port}" not in (settings.launch or ""):
        raise InputError(
            "holds {port}, which needs a --launch command with {port}", place="--endpoint"
        )
    if "{port}" in (settings.launch or "") and "{port}" not in settings.endpoint:
        hint = "Try: --endpoint 'http://127.0.0.1:{port}'"
        raise InputError(
            "needs {port} too, since the --launch command has it", place="--endpoint", hint=hint
        )
    return settings
