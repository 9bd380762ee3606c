"""A route that is not there is unsupported, whatever the server answers on it."""

import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vlm_conform.vocabulary import Verdict


@pytest.fixture
def chat_only_gateway(simulator):
    upstream, servers = simulator().url, []

    def start(other_routes):
        class Gateway(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = self.rfile.read(int(self.headers["Content-Length"]))
                if self.path == "/v1/chat/completions":
                    with urllib.request.urlopen(upstream + self.path, sent) as reply:
                        status, body = 200, reply.read()
                else:
                    status, body = other_routes(self.path)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Gateway))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    "answer",
    [
        (200, b'{"error": "Unexpected endpoint"}'),
        (200, b"<html>Welcome</html>"),
        (401, b'{"error": "This key may use chat only"}'),
        (500, b"No handler"),
    ],
)
def test_a_catch_all_answer_is_no_route(chat_only_gateway, conform, answer):
    url = chat_only_gateway(lambda path: answer)
    results = conform(url, model="simulated-vlm", keyword="dialect/ and (messages or ollama)")
    assert {case.verdict for case in results.cases} == {Verdict.UNSUPPORTED}


def test_a_route_that_exists_and_is_broken_fails(chat_only_gateway, conform):
    url = chat_only_gateway(lambda path: (500 if path == "/v1/messages" else 404, b"Oh no"))
    results = conform(url, model="simulated-vlm", keyword="dialect/plain-card and messages")
    assert [case.verdict for case in results.cases] == [Verdict.FAIL]
