"""A recording as a shell command that needs only curl, and runs from the report folder."""

import math
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from vlm_conform.dialects import DIALECTS
from vlm_conform.media.address import host_and_port, local_url
from vlm_conform.options import ENVIRONMENT_PREFIX
from vlm_conform.redaction import Redactor, secrets_in_headers, secrets_in_url
from vlm_conform.reports.folder import ARTIFACTS
from vlm_conform.results.recording import RecordedRequest, Recording, Round
from vlm_conform.settings import Settings
from vlm_conform.text import excerpt
from vlm_conform.transport.endpoint import Endpoint

SCRIPT = "curl.sh"
_IMAGE_SERVER = "serve_images.py"
_KEY = f"{ENVIRONMENT_PREFIX}API_KEY"
# A reply that the run gave up on gets this much longer, in case the machine is slower now.
_EXTRA_SECONDS = 10
# A server-sent event is a line of data and a blank one.
_LINES_OF_A_PIECE = 2


@dataclass(frozen=True)
class Target:
    endpoint: Endpoint
    settings: Settings
    media_url: str
    redact: Redactor


def write_script(recording: Recording, target: Target, folder: Path) -> None:
    rounds = [together for rounds in recording.tries for together in rounds]
    place = f"{ARTIFACTS}/{folder.name}"
    lines = list(_commands(rounds, target, place))
    if any(_has_urls(together) for together in rounds):
        server = Path(__file__).with_name(_IMAGE_SERVER)
        (folder / _IMAGE_SERVER).write_bytes(server.read_bytes())
        host, port = _media_address(target)
        start = shlex.join(["python3", f"{place}/{_IMAGE_SERVER}", host, str(port)])
        lines = [f"{start} & images=$!", *lines, 'kill "$images"']
    if recording.withheld:
        names = excerpt(", ".join(recording.withheld))
        lines.insert(0, f"# Body fields that hold a secret were left out: {names}")
    (folder / SCRIPT).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _commands(rounds: list[Round], target: Target, place: str) -> Iterator[str]:
    post = _post(DIALECTS[rounds[0][0].brief.dialect].path, target)
    if sum(map(len, rounds)) > 1:
        yield f'send() {{ {post} "$@"; }}'
        post = "send"
    for together in rounds:
        if _has_urls(together):
            yield _switch_images(together, target)
        sends = [_send(post, request, place) for request in together]
        # In a subshell, `wait` does not wait for the image server too.
        yield sends[0] if len(sends) == 1 else "(\n  " + " &\n  ".join(sends) + " &\n  wait\n)"


def _send(post: str, request: RecordedRequest, place: str) -> str:
    words = [post]
    if request.given_up_after is not None:
        words.append(f"--max-time {math.ceil(request.given_up_after) + _EXTRA_SECONDS}")
    words.append(f"--data-binary {shlex.quote(f'@{place}/{request.file}')}")
    if request.abandon_after:
        words.append(f"| head -n {request.abandon_after * _LINES_OF_A_PIECE}")
    return " ".join(words)


def _post(path: str, target: Target) -> str:
    """Each secret is read from a variable. curl leaves out a header that has no value."""
    endpoint, settings = target.endpoint, target.settings
    headers = {"content-type": "'Content-Type: application/json'"}
    if settings.api_key or not endpoint.credentials:
        headers["authorization"] = f'"Authorization:${{{_KEY}:+ Bearer ${_KEY}}}"'
    if path == "/v1/messages":
        headers["x-api-key"] = f'"x-api-key:${{{_KEY}:+ ${_KEY}}}"'
        headers["anthropic-version"] = "'anthropic-version: 2023-06-01'"
    for name, value in settings.header:
        variable = f"{ENVIRONMENT_PREFIX}HEADER_{re.sub('[^A-Z0-9]', '_', name.upper())}"
        headers[name.lower()] = (
            f'{shlex.quote(f"{name}: ")}"${variable}"'
            if any(secrets_in_headers({name: value})) or target.redact(value) != value
            else shlex.quote(f"{name}: {value}")
        )
    words = [f"curl -sSNg --noproxy '*' -w '\\nHTTP %{{http_code}}\\n' {_url(path, target)}"]
    words += [f"-H {header}" for header in headers.values()]
    if endpoint.credentials:
        words.append(f'-u "${ENVIRONMENT_PREFIX}URL_CREDENTIALS"')
    if settings.ca_bundle:
        words.append(f'--cacert "${ENVIRONMENT_PREFIX}CA_BUNDLE"')
    return " \\\n  ".join(words)


def _url(path: str, target: Target) -> str:
    root, query, redact = target.endpoint.root, target.endpoint.query, target.redact
    route = replace(target.endpoint, query="").url(path).removeprefix(root)
    secret_query = any(secrets_in_url(f"http://host?{query}")) or redact(query) != query
    rest = route + (f"?{query}" if query and not secret_query else "")
    url = (
        shlex.quote(root + rest)
        if redact(root) == root
        else f'"${ENVIRONMENT_PREFIX}URL_ROOT"{shlex.quote(rest)}'
    )
    return url + (f'"?${ENVIRONMENT_PREFIX}URL_QUERY"' if secret_query else "")


def _has_urls(together: Round) -> bool:
    return any(media.url for request in together for media in request.media)


def _media_address(target: Target) -> tuple[str, int]:
    host, port = host_and_port(target.settings.media_bind)
    return host, port or urlsplit(target.media_url).port or 80


def _switch_images(together: Round, target: Target) -> str:
    """The bytes behind a URL may change between requests. This also waits for the server."""
    url = shlex.quote(f"{local_url(*_media_address(target))}/images-of/{together[0].file}")
    return f"curl -sg --noproxy '*' --retry 10 --retry-delay 1 --retry-connrefused {url}"
