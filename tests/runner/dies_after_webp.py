"""A server, on the port given, that answers a WebP image and dies on the next request."""

import os
import sys
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

from vlm_conform.simulator import Simulator


class Handler(BaseHTTPRequestHandler):
    doomed = False

    def do_POST(self):
        if Handler.doomed:
            os._exit(134)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        Handler.doomed = b"image/webp" in body
        if not self.path.startswith(("/v1/models", "/v1/chat")):
            self.send_error(404)
            return
        with urllib.request.urlopen(simulator.url + self.path, body or None) as reply:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply.read())

    def do_GET(self):
        self.do_POST()


if __name__ == "__main__":
    with Simulator([]) as simulator:
        HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
