"""The excerpt of a server's log that stands beside a failure."""

import pytest

from vlm_conform.redaction import Redactor
from vlm_conform.servers.log import ServerLog


@pytest.fixture
def path(tmp_path):
    return tmp_path / "server.log"


def test_only_new_lines_are_quoted_unless_the_log_was_rotated(path):
    log = ServerLog(path, Redactor())
    assert log.since(log.position()) == []
    path.write_text("an old line\n")
    position = log.position()
    path.write_bytes(b"an old line\nnew \xff\n")
    assert log.since(position) == ["new \ufffd"]
    path.write_text("rotated\n")
    assert log.since(position) == ["rotated"]


def test_a_looping_line_stands_once(path):
    path.write_text("".join(f"retry with batch {size}\n" for size in range(100)))
    assert ServerLog(path, Redactor()).since(0) == ["retry with batch 99 [100 times]"]


def test_a_crash_is_kept_however_much_follows_it(path):
    frames = "".join(f"frame {'x' * depth}\n" for depth in range(600))
    path.write_text("y" * 2**21 + "\nclip.cpp: GGML_ASSERT(w > 1) failed\n" + frames)
    lines = ServerLog(path, Redactor()).since(0)
    assert lines[0] == "clip.cpp: GGML_ASSERT(w > 1) failed"
    assert len("".join(lines)) < 20_000
