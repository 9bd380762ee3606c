"""What a run has learnt about its server and model, and tells its workers."""

from msgspec import Struct

from vlm_conform.media.content import ContentKind
from vlm_conform.servers.identify import Profile


class Connection(Struct, frozen=True, kw_only=True):
    profile: Profile
    port: int = 0
    generation: int = 0
    """Counts the restarts of a launched server."""
    media_url: str = ""
    log: str | None = None


class Abilities(Struct, frozen=True, kw_only=True):
    """Measured by calibration. Before it, nothing is known."""

    auto: ContentKind = "number"
    illegible: tuple[ContentKind, ...] = ()
    misread_rate: float = 1.0
    """Of plain cards, erring on the high side."""
    request_seconds: float | None = None
    answer_tokens: int = 16
    thinks: bool = False
    thinking_room: int = 0
    """Tokens added to the default cap, for a model that thinks or is wordy."""
    most_room: int = 2048
    """The most that may be added. A small context lowers it."""
