"""Fetches media by URL, from loopback addresses only."""

import http.client
import ipaddress
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlsplit

from vlm_conform.simulator.job import HttpError

_SECONDS = 10
_MAX_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Download:
    status: int
    data: bytes
    content_type: str
    location: str | None


def get(url: str) -> Download:
    """One request. Each redirect comes back here, so that its host is checked too."""
    try:
        parts = urlsplit(url)
        host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        if parts.scheme != "http" or not _is_loopback(host):
            raise HttpError(400, "Media URLs must be from one of the allowed domains: loopback")
        with closing(http.client.HTTPConnection(host, parts.port, timeout=_SECONDS)) as connection:
            connection.request("GET", parts._replace(scheme="", netloc="", fragment="").geturl())
            with connection.getresponse() as reply:
                content_type = reply.getheader("Content-Type", "")
                location = reply.getheader("Location")
                return Download(reply.status, reply.read(_MAX_BYTES), content_type, location)
    except (OSError, ValueError, http.client.HTTPException) as cause:
        raise HttpError(400, f"Failed to fetch media from URL: {cause}") from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
