"""Speaks HTTP on one connection."""

import json
import selectors
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import BaseServer

from vlm_conform.simulator.apis import APIS
from vlm_conform.simulator.apis.base import Api
from vlm_conform.simulator.apis.chat import read_messages
from vlm_conform.simulator.apis.completion import apply_template
from vlm_conform.simulator.engine import Engine, HungUpError
from vlm_conform.simulator.job import HttpError, Json, Token
from vlm_conform.simulator.machine import Machine
from vlm_conform.simulator.pages import page

_MAX_BODY_BYTES = 256 * 2**20


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self,
        machine: Machine,
        next_engine: Callable[[], type[Engine]],
        connection: socket.socket,
        address: tuple[str, int],
        server: BaseServer,
    ) -> None:
        self._machine = machine
        self._next_engine = next_engine
        self._stream: Api | None = None
        self._stream_begun = False
        with suppress(OSError):
            super().__init__(connection, address, server)

    def do_GET(self) -> None:
        self._respond(self._describe)

    def do_POST(self) -> None:
        self._respond(self._post)

    def has_hung_up(self) -> bool:
        try:
            with selectors.DefaultSelector() as selector:
                selector.register(self.connection, selectors.EVENT_READ)
                return bool(selector.select(0)) and not self.connection.recv(1, socket.MSG_PEEK)
        except (OSError, ValueError):
            return True

    def keep_alive(self) -> None:
        if self._stream:
            self._chunk(self._stream.keep_alive)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are logged by `_respond`, without the query, which may hold a key."""

    def _respond(self, work: Callable[[str], None]) -> None:
        route = self.path.partition("?")[0]
        self._stream, self._stream_begun = None, False
        try:
            work(route)
        except HttpError as error:
            self._machine.log(f"{self.command} {route!a}: {error.status} {error.message!a}")
            body = APIS.get(route, Api).error(error) | error.extra
            if self._stream and self._stream_begun:
                self._end_stream(self._stream.framed(body) + self._stream.stream_end)
            else:
                self._send(error.status, body)
        except HungUpError:
            self.close_connection = True

    def _describe(self, route: str) -> None:
        self._check_key()
        content = page(self._machine, route)
        if content is None:
            self._send(404, Api.error(HttpError(404, "Not Found")))
        else:
            self._send(200, content)

    def _post(self, route: str) -> None:
        data = self._read_body()
        self._check_key()
        setup = self._machine.options
        if route == "/apply-template":
            messages = read_messages(_parsed(data))
            self._send(200, {"prompt": apply_template(messages, setup.media_marker)})
        elif route in APIS:
            with self._machine.lock:
                self._machine.requests += 1
                number, engine_type = self._machine.requests, self._next_engine()
            api = APIS[route](_parsed(data), setup)
            self._generate(api, engine_type(self._machine, api.job(), self, number))
        else:
            raise HttpError(404, "Not Found")

    def _generate(self, api: Api, engine: Engine) -> None:
        self._stream = api if engine.job.stream else None
        abandoned = False
        try:
            tokens = engine.generate(engine.prepare())
            if self._stream:
                self._send_events(api, engine, tokens)
            else:
                list(tokens)
        except (HungUpError, OSError):
            abandoned = True
            raise
        finally:
            # The slot is free before the client can know that the answer is complete.
            engine.release(abandoned=abandoned)
        answer = engine.answer
        self._machine.log(
            f"POST {api.route}: 200, {answer.prompt_tokens} + {answer.completion_tokens} tokens"
        )
        if self._stream:
            self._end_stream(api.stream_end)
        else:
            self._send(200, engine.outgoing(api.whole(answer)) or {})

    def _send_events(self, api: Api, engine: Engine, tokens: Iterator[Token]) -> None:
        for event in api.events(engine.answer, tokens):
            if sent := engine.outgoing(event):
                self._chunk(api.framed(sent))

    def _read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 12 and int(length) <= _MAX_BODY_BYTES):
            self.close_connection = True
            raise HttpError(413, f"The body needs a Content-Length of at most {_MAX_BODY_BYTES}")
        return self.rfile.read(int(length))

    def _check_key(self) -> None:
        key = self._machine.options.api_key
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if key and key not in (bearer, self.headers.get("x-api-key")):
            raise HttpError(401, "The API key is missing or wrong")

    def _send(self, status: int, content: Json | str) -> None:
        plain = isinstance(content, str)
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if plain else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _chunk(self, text: str) -> None:
        if self._stream and not self._stream_begun:
            self._stream_begun = True
            self.send_response(200)
            self.send_header("Content-Type", self._stream.stream_type)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        if data := text.encode():
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def _end_stream(self, text: str) -> None:
        self._chunk(text)
        self.wfile.write(b"0\r\n\r\n")


def _parsed(data: bytes) -> Json:
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise HttpError(400, "The body is not a JSON object")
    return body
