from contextlib import ExitStack

import pytest

from vlm_conform.transport.client import Client
from vlm_conform.transport.endpoint import parse_endpoint
from wire.raw_server import RawServer


@pytest.fixture
def serve():
    """Start a raw server from a script, or from the pieces of its one reply."""
    with ExitStack() as servers:

        def start(script, **options):
            server = RawServer(script if callable(script) else lambda request: script, **options)
            servers.callback(server.close)
            return server

        yield start


@pytest.fixture
def client_of(serve):
    """A client of a running raw server, or of a new one made from a script or a reply."""
    with ExitStack() as clients:

        def connect(server, **options):
            server = server if isinstance(server, RawServer) else serve(server)
            client = Client(parse_endpoint(server.url), **options)
            clients.callback(client.close)
            return client

        yield connect
