"""Lets SIGTERM and SIGHUP end a run as Ctrl-C does: with its reports, and no process left."""

import signal
import threading
from collections.abc import Callable

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def interrupt_on_termination() -> Callable[[], None]:
    """The first signal raises KeyboardInterrupt; later ones cannot break the clean-up.

    Returns the function that puts the earlier handlers back.
    """

    def interrupt(*_: object) -> None:
        ignore_termination()
        raise KeyboardInterrupt

    earlier = _handle_with(interrupt)

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    return restore


def ignore_termination() -> None:
    # Unlike SIG_IGN, a handler is not inherited by the --stop command.
    _handle_with(lambda *_: None)


def _handle_with(handler: Callable[..., None]) -> dict[signal.Signals, "signal._HANDLER"]:
    if threading.current_thread() is not threading.main_thread():
        return {}
    # Under nohup, a hang-up is meant to be ignored.
    wanted = (n for n in _SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN)
    return {number: signal.signal(number, handler) for number in wanted}
