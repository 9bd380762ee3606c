"""Serves the image URLs of the recording beside this file: serve_images.py HOST PORT

It is copied into a case's artifacts, so it uses the standard library alone.
`GET /images-of/REQUEST_FILE` chooses the round of requests whose images stand behind the URLs.
"""

import json
import socket
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(__file__).parent
Response = tuple[int, dict[str, str], bytes]
served: dict[str, Response] = {}


def serve_images_of(request_file: str) -> None:
    recording = json.loads((FOLDER / "recording.json").read_text(encoding="utf-8"))
    rounds = (together for one in recording["tries"] for together in one)
    chosen = [together for together in rounds if together[0]["file"] == request_file]
    for media in (m for together in chosen for one in together for m in one.get("media", ())):
        if "url" not in media:
            continue
        how = media["served"]
        # A URL ends in /TOKEN/PATH, or in /TOKEN/moved if it redirects there.
        path = how.get("path", "image.png").lstrip("/")
        given = "moved" if how.get("redirect") else path
        token = media["url"].removesuffix(f"/{given}").rpartition("/")[2]
        status, data = how.get("status", 200), (FOLDER / Path(media["file"]).name).read_bytes()
        served[f"/{token}/{given}"] = (302, {"Location": f"../{token}/{path}"}, b"")
        served[f"/{token}/{path}"] = (
            (200, {"Content-Type": how["content_type"]}, data)
            if status == 200
            else (status, {}, b"")
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if switch := self.path.startswith("/images-of/"):
            serve_images_of(self.path.rpartition("/")[2])
        found = (response for path, response in served.items() if self.path.endswith(path))
        status, headers, body = next(found, (200 if switch else 404, {}, b""))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    host, port = sys.argv[1:]
    ThreadingHTTPServer.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
    ThreadingHTTPServer((host, int(port)), Handler).serve_forever()
