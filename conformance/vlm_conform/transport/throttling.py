"""Waits, within a bound, for a server that asks us to slow down."""

import email.utils
import time
from collections.abc import Callable
from contextlib import suppress

from vlm_conform.transport.exchange import Exchange

MAX_THROTTLED_SECONDS = 60.0
_MAX_TRIES = 8


def patiently(
    send: Callable[[], Exchange],
    is_throttled: Callable[[Exchange], bool] = lambda exchange: exchange.status == 429,
) -> Exchange:
    exchange, waited = send(), 0.0
    for tries in range(1, _MAX_TRIES):
        if not is_throttled(exchange):
            break
        pause = _retry_after(exchange, tries)
        if waited + pause > MAX_THROTTLED_SECONDS:
            break
        time.sleep(pause)
        exchange, waited = send(), waited + pause
    return exchange


def _retry_after(exchange: Exchange, tries: int) -> float:
    given = exchange.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(exchange.headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError, OverflowError):
        return max(0.0, email.utils.parsedate_to_datetime(given).timestamp() - time.time())
    return float(2 ** (tries - 2))
