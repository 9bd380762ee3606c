import urllib.request
from contextlib import ExitStack
from urllib.error import HTTPError

import pytest

from wire.raw_server import RawServer, reply


@pytest.fixture
def gateway(simulator):
    """`gateway(intercept, **options)` stands before a simulator. `intercept(request, forward)`
    gives a whole reply, or None to pass the request on."""
    with ExitStack() as servers:

        def start(intercept, **options):
            upstream = simulator(**options).url

            def forward(request):
                headers = {"Content-Type": "application/json"}
                sent = urllib.request.Request(
                    upstream + request.target, request.body or None, headers
                )
                try:
                    answer = urllib.request.urlopen(sent)
                except HTTPError as error:
                    answer = error
                with answer:
                    kind = f"Content-Type: {answer.headers['Content-Type']}"
                    return reply(answer.read(), answer.status, kind)

            def script(request):
                answer = intercept(request, forward)
                return forward(request) if answer is None else answer

            server = RawServer(script)
            servers.callback(server.close)
            return server.url

        yield start
