"""Fixtures for tests that need more than the repository holds."""

import os
from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import settings

REPOSITORY = Path(__file__).resolve().parent.parent

settings.register_profile("plait", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("plait")


@pytest.fixture(scope="session")
def need() -> Callable[[object, str], None]:
    """`need(condition, reason)` skips the test, except in CI, where a skip would hide a gap."""

    def check(condition: object, reason: str) -> None:
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def data(need: Callable[[object, str], None]) -> Path:
    """The folder of public corpora, which have their own licences and live outside."""
    folder = Path(os.environ.get("PLAIT_DATA") or REPOSITORY.parent / "shared" / "data")
    need(folder.is_dir(), f"no corpora in {folder}: set PLAIT_DATA to the folder that holds them")
    return folder
