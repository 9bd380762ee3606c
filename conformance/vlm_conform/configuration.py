"""Combines the sources of a run's settings: flags, then the environment, then a settings file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vlm_conform.settings import Settings, checked_settings, chosen_values
from vlm_conform.settings_file import file_values


def resolve_settings(flags: Mapping[str, Any]) -> Settings:
    return checked_settings(resolve_values(flags))


def resolve_values(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Each option that is set anywhere, whole from the first source that sets it."""
    return file_values(Path()) | chosen_values(flags, os.environ)
