"""A server that records when each request was under way, and processes to run against it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

import psutil
import pytest

# Only a broken product waits this long.
PATIENCE = 180


class Recorder(ThreadingTCPServer):
    """Acts on the prompt: `fail` gets a 500, `hold` no answer, and `meet` waits for another."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.events = []
        self.holding, self.closing = threading.Event(), threading.Event()
        self.meeting = threading.Barrier(2, timeout=PATIENCE)

    @property
    def prompts(self):
        return [prompt for event, prompt in self.events if event == "start"]

    def handle_error(self, request, client_address):
        """Interrupted clients hang up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200 if self.path == "/v1/models" else 404, {"data": [{"id": "model"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" not in body:
            return self.reply(404, {})
        content = body["messages"][0]["content"]
        prompt = content if isinstance(content, str) else content[-1]["text"]
        self.server.events.append(("start", prompt))
        if prompt.startswith("hold"):
            self.server.holding.set()
            self.server.closing.wait(PATIENCE)
        elif prompt.startswith("meet"):
            self.server.meeting.wait()
        # Long enough for a request that ought to wait to barge in.
        time.sleep(0.03)
        self.server.events.append(("end", prompt))
        if prompt.startswith("fail"):
            return self.reply(500, {"error": {"message": "it broke"}})
        message = {"role": "assistant", "content": "All is well."}
        return self.reply(
            200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        )

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body := json.dumps(content).encode())))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """`events` is the log."""


@pytest.fixture
def recorder():
    with Recorder() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def write_cases(tmp_path):
    """`write_cases("a", b={"risky": True})` saves `cases.yaml`. Each case sends its own name."""

    def write(*plain, **marked):
        cases = [
            {"id": f"x/{name}", "steps": [{"user": name}], **keys}
            for name, keys in ({name: {} for name in plain} | marked).items()
        ]
        (tmp_path / "cases.yaml").write_text(json.dumps(cases))
        return tmp_path / "cases.yaml"

    return write


class Started(subprocess.Popen):
    def outcome(self):
        output, _ = self.communicate(timeout=PATIENCE)
        return self.returncode, output


@pytest.fixture
def start(tmp_path):
    """`start(*arguments)` runs Python in the test's folder, in a process group of its own."""
    started = []

    def run(*arguments, **options):
        outside = ("VLM_CONFORM_", "GITHUB_", "PYTEST_", "FORCE_COLOR", "NO_COLOR")
        environment = {key: text for key, text in os.environ.items() if not key.startswith(outside)}
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = Started(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=environment | {"TERM": "xterm"},
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            **defaults | options,
        )
        started.append(process)
        return process

    yield run
    for process in started:
        with process, suppress(psutil.NoSuchProcess):
            if process.poll() is None:
                for one in [*psutil.Process(process.pid).children(recursive=True), process]:
                    one.kill()


@pytest.fixture
def saved(tmp_path):
    """`saved()` gives the results file, and the verdict of each case by its short name."""

    def read():
        assert (tmp_path / "reports/junit.xml").exists()
        assert (tmp_path / "reports/report.html").exists()
        results = json.loads((tmp_path / "reports/results.json").read_text())
        return results, {case["id"][2:]: case["verdict"] for case in results["cases"]}

    return read
