"""Combines the sources of a run's settings."""

import os
from collections.abc import Mapping
from typing import Any

from vlm_conform.settings import Settings, checked_settings, chosen_values


def resolve_settings(flags: Mapping[str, Any]) -> Settings:
    return checked_settings(chosen_values(flags, os.environ))
