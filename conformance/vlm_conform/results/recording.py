"""The requests of a failed case, as its folder in `artifacts/` keeps them."""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from vlm_conform.catalog.images import UrlSpec
from vlm_conform.dialects import DIALECTS
from vlm_conform.errors import InputError
from vlm_conform.files.disk import write_atomically
from vlm_conform.files.versioned import read_versioned
from vlm_conform.judge.assessment import Brief
from vlm_conform.vocabulary import Kind

FORMAT = 1
RECORDING_FILE = "recording.json"
_MAX_FILE_BYTES = 256 * 2**20
_LONGEST_FOLDER_NAME = 120

# A recording may come from a stranger, and must not name a file outside its folder.
FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]
Side = Annotated[int, Meta(ge=0, le=10**7)]


class RecordedMedia(Struct, kw_only=True, omit_defaults=True):
    file: FileName | None = None
    size: tuple[Side, Side]
    url: str | None = None
    """Where the request says that it is, if it is not inline."""
    served: UrlSpec | None = None


class RecordedRequest(Struct, kw_only=True, omit_defaults=True):
    file: FileName
    brief: Brief
    stream: bool = False
    official_client: bool = False
    abandon_after: int | None = None
    given_up_after: float | None = None
    """Seconds after which the run hung up on a reply that would not end."""
    media: list[RecordedMedia] = field(default_factory=list)


Round = Annotated[list[RecordedRequest], Meta(min_length=1, max_length=256)]
Try = Annotated[list[Round], Meta(min_length=1)]


class Recording(Struct, kw_only=True, omit_defaults=True):
    format: int
    case: str
    model: str
    marker: str | None = None
    kinds: list[Kind] = field(default_factory=list)
    tries: Annotated[list[Try], Meta(min_length=1)]
    """What shows the fault. The requests of a round are sent together."""
    retries: list[Try] = field(default_factory=list)
    """For a miss: the case again, on other content."""
    controls: list[Try] = field(default_factory=list)
    strangers: dict[str, str] = field(default_factory=dict)
    """Numbers that turned up in the answers, and the requests that they belong to."""
    withheld: list[str] = field(default_factory=list)
    """Body fields that were left out because they hold a secret."""

    def every_request(self) -> list[RecordedRequest]:
        tries = (*self.tries, *self.retries, *self.controls)
        return [request for rounds in tries for together in rounds for request in together]


def folder_name(case_id: str) -> str:
    """No id holds a plus sign, and no shell gives it a meaning."""
    name = case_id.replace("/", "+").replace("[", "+").replace("]", "")
    if len(name) <= _LONGEST_FOLDER_NAME:
        return name
    return f"{name[:_LONGEST_FOLDER_NAME]}+{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def save_recording(recording: Recording, folder: Path) -> None:
    write_atomically(folder / RECORDING_FILE, msgspec.json.format(msgspec.json.encode(recording)))


def load_recording(folder: Path) -> Recording:
    path = folder / RECORDING_FILE
    recording = read_versioned(
        path, Recording, version=FORMAT, limit=_MAX_FILE_BYTES, misfit="is damaged"
    )
    if flaw := _flaw(recording):
        raise InputError(f"is damaged: {flaw}", place=str(path))
    return recording


def _flaw(recording: Recording) -> str | None:
    for rounds in (*recording.tries, *recording.retries, *recording.controls):
        earlier = 0
        for together in rounds:
            for request in together:
                expect = request.brief.expect
                others = (expect.more_tokens_than, expect.same_tokens_as, expect.same_answer_as)
                if request.brief.dialect not in DIALECTS:
                    return f"{request.file} is in an unknown dialect"
                if any(other and other > earlier for other in others):
                    return f"{request.file} is compared with a request that does not come before it"
                if any(media.url and not (media.file and media.served) for media in request.media):
                    return f"{request.file} has an image URL without its file"
            earlier += len(together)
    return None
