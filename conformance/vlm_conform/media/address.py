"""The address on which images are served by URL."""

from urllib.parse import urlsplit

_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def host_and_port(bind: str) -> tuple[str, int | None]:
    """From HOST[:PORT], where an IPv6 host without a port needs no brackets. Raises ValueError."""
    bare_ipv6 = bind.count(":") > 1 and "[" not in bind
    address = urlsplit(f"//[{bind}]" if bare_ipv6 else f"//{bind}")
    if address.path:
        raise ValueError("write HOST or HOST:PORT")
    return address.hostname or "127.0.0.1", address.port


def local_url(host: str, port: int) -> str:
    """How this machine reaches its own listener."""
    host = _LOOPBACK_OF.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
