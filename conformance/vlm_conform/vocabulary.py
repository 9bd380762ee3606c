"""The fixed words of the public contract."""

from enum import IntEnum, StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNSUPPORTED = "unsupported"
    INCONCLUSIVE = "inconclusive"
    BLOCKED = "blocked"


class Level(StrEnum):
    REQUIRED = "required"
    RECOMMENDED = "recommended"
    OPTIONAL = "optional"


class Suite(StrEnum):
    SMOKE = "smoke"
    STANDARD = "standard"
    FULL = "full"

    def holds(self, other: "Suite") -> bool:
        order = list(Suite)
        return order.index(other) <= order.index(self)


class Kind(StrEnum):
    GARBAGE = "garbage"
    STALL = "stall"
    CRASH = "crash"
    HTTP_ERROR = "http-error"
    MISREAD = "misread"
    WRONG_IMAGE = "wrong-image"
    PROTOCOL = "protocol"
    ACCEPTED_BAD_INPUT = "accepted-bad-input"
    NONDETERMINISM = "nondeterminism"
    LEAK = "leak"


# After these the server may be dead or wedged.
GRAVE_KINDS = frozenset({Kind.CRASH, Kind.STALL})
GATES_AT_EVERY_LEVEL = GRAVE_KINDS | {Kind.WRONG_IMAGE}


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNJUDGED = 3
    INTERRUPTED = 130
