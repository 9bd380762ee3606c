"""Keeps the machine's own settings, and a CI job's summary, out of these tests."""

import os

import pytest


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("VLM_CONFORM_", "GITHUB_")):
            monkeypatch.delenv(name)
