"""Serves this run's images by URL, and nothing else. Workers and the server share a folder."""

import hashlib
import re
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

import msgspec

from vlm_conform.errors import InputError
from vlm_conform.files.disk import write_atomically
from vlm_conform.media.address import host_and_port, local_url
from vlm_conform.media.asset import Asset

_REDIRECT = "moved"
_TOKEN = re.compile(r"/([0-9a-f]{24})(?=/)")


class _Entry(msgspec.Struct, frozen=True):
    target: str
    status: int
    content_type: str
    data: bytes


class Shelf:
    def __init__(self, folder: Path, base_url: str) -> None:
        self._folder = folder
        self._base_url = base_url.rstrip("/")

    def offer(self, asset: Asset, key: str) -> str:
        """Put the asset behind its URL, in place of whatever was there."""
        spec = asset.spec.url
        assert spec is not None
        token = hashlib.sha256(f"{key}/{spec.path}".encode()).hexdigest()[:24]
        content_type = asset.mime if spec.content_type is None else spec.content_type
        entry = _Entry(f"/{token}/{spec.path.lstrip('/')}", spec.status, content_type, asset.data)
        write_atomically(self._folder / token, msgspec.msgpack.encode(entry))
        return self._base_url + (f"/{_REDIRECT}/{token}/image" if spec.redirect else entry.target)

    def was_fetched(self, url: str) -> bool:
        token = _TOKEN.findall(url.removeprefix(self._base_url))[0]
        return (self._folder / f"{token}.fetched").exists()


class _Server(ThreadingTCPServer):
    """Unlike HTTPServer, it does not wait for a name lookup before it listens."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, host: str, port: int, folder: Path) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _handler(folder))

    def handle_error(self, request: object, client_address: object) -> None:
        """A server that hangs up on us is judged by its answer, and needs no traceback."""


class MediaServer:
    def __init__(self, folder: Path, bind: str, public_url: str | None) -> None:
        """A port that only one of `bind` and `public_url` names holds for both."""
        try:
            public = urlsplit((public_url or "").replace(":{port}", ""))
            public_port = public.port
        except ValueError as cause:
            raise InputError(f"is not a URL ({cause})", place="--media-url") from None
        try:
            host, bound_port = host_and_port(bind)
            self._server = _Server(host, bound_port or public_port or 0, folder)
        except (OSError, ValueError) as cause:
            raise InputError(f"cannot listen on '{bind}' ({cause})", place="--media-bind") from None
        port = self._server.server_address[1]
        if public_url is None:
            public_url = local_url(host, port)
        elif not (bound_port or public_port or "{port}" in public_url):
            public_url = public._replace(netloc=f"{public.netloc}:{port}").geturl()
        self.url = public_url.replace("{port}", str(port))
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


def _handler(folder: Path) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self) -> None:
            # A proxy named by --media-url may leave its own prefix in front of the token.
            tokens = _TOKEN.findall(self.path)
            token = next((name for name in tokens if (folder / name).exists()), None)
            if token is None:
                return self._answer(404)
            (folder / f"{token}.fetched").touch()
            entry = msgspec.msgpack.decode((folder / token).read_bytes(), type=_Entry)
            if self.path.endswith(f"/{_REDIRECT}/{token}/image"):
                return self._answer(302, {"Location": f"../..{entry.target}"})
            if not self.path.endswith(entry.target):
                # Like a signed URL, which is void once its path is decoded or changed.
                return self._answer(403)
            if entry.status != 200:
                return self._answer(entry.status)
            return self._answer(200, {"Content-Type": entry.content_type}, entry.data)

        def do_HEAD(self) -> None:
            self.do_GET()

        def _answer(
            self, status: int, headers: dict[str, str] | None = None, body: bytes = b""
        ) -> None:
            with suppress(OSError):
                self.send_response(status)
                for name, value in {**(headers or {}), "Content-Length": str(len(body))}.items():
                    if value:
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if self.command == "GET" else b"")

        def log_message(self, format: str, *args: object) -> None:
            """Fetches are recorded as files, for the worker that offered the image."""

    return Handler
