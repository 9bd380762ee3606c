"""Sends the requests of a recording, changed only where they name the old server."""

import json
import secrets
from pathlib import Path
from typing import Any

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import OPENAI_DIALECTS, Step
from vlm_conform.dialects.base import Json, RawPrompting
from vlm_conform.dialects.neutral import Media, Piece, Request, Turn
from vlm_conform.errors import InputError
from vlm_conform.files.disk import read_bytes
from vlm_conform.media.asset import MAX_FILE_BYTES, Asset
from vlm_conform.reproduce.session import PLAIN_CARD
from vlm_conform.results.model import Role
from vlm_conform.results.recording import RecordedMedia, RecordedRequest, Recording, Try
from vlm_conform.runner.attempt import Attempt, Bench
from vlm_conform.runner.line import Line, Parcel

_MAX_BODY_BYTES = 4 * MAX_FILE_BYTES


def read_body(folder: Path, request: RecordedRequest) -> Json:
    path = folder / request.file
    try:
        body = json.loads(_read(path, _MAX_BODY_BYTES))
    except (ValueError, RecursionError) as cause:
        raise InputError(f"is not JSON ({cause})", place=str(path)) from None
    if not isinstance(body, dict):
        raise InputError("is not a JSON object", place=str(path))
    return body


def read_image(folder: Path, media: RecordedMedia) -> bytes:
    return _read(folder / str(media.file), MAX_FILE_BYTES)


def _read(path: Path, limit: int) -> bytes:
    if path.is_symlink():
        raise InputError(
            "is a link, and replay sends only a recording's own files", place=str(path)
        )
    return read_bytes(path, limit)


class Player(Bench):
    """A bench whose attempts come from files."""

    def __init__(self, line: Line, recording: Recording, folder: Path) -> None:
        super().__init__(line, PLAIN_CARD)
        self._recording = recording
        self._folder = folder
        self._url_key = secrets.token_hex(8)
        # The server that was recorded may still hold content that the replay never sends.
        for number, origin in recording.strangers.items():
            line.state.record(origin, (number,), 0)

    def play(self, rounds: Try, role: Role = "case") -> Attempt:
        """Stops, as a run does, after the first round that brings hard evidence or a refusal."""
        attempt = self.new_attempt(role)
        for together in rounds:
            parcels = [self._recorded_parcel(request, attempt) for request in together]
            self.run_round(attempt, (Step(),) * len(parcels), parcels)
            if attempt.broke_off:
                break
        return attempt

    def _recorded_parcel(self, recorded: RecordedRequest, attempt: Attempt) -> Parcel:
        recording, profile, brief = self._recording, self.line.connection.profile, recorded.brief
        assets = [self._asset(media, attempt) for media in recorded.media]
        renamed = {
            media.url: asset.url
            for media, asset in zip(recorded.media, assets, strict=True)
            if media.url and asset.url
        }
        if recording.marker:
            renamed[recording.marker] = profile.marker or RawPrompting.marker
        body: Json = _with(renamed, read_body(self._folder, recorded))
        if body.get("model") == recording.model:
            body["model"] = profile.model
        # The recorded fields stay as they were; this adds what the new endpoint needs.
        body |= {name: value for name, value in self._extra_body() if name not in brief.options}
        # The deadlines need to know only how much text and how many pixels go out.
        pieces: tuple[Piece, ...] = (brief.prompt, *(Media("image", asset) for asset in assets))
        request = Request(profile.model, (Turn("user", pieces),), brief.options, recorded.stream)
        official = recorded.official_client and brief.dialect in OPENAI_DIALECTS
        origin = f"{recording.case}, {recorded.file}"
        return Parcel(request, brief, body, origin, official, recorded.abandon_after)

    def _extra_body(self) -> list[tuple[str, Any]]:
        return [item for item in self.line.settings.extra_body.items() if item[1] is not None]

    def _asset(self, media: RecordedMedia, attempt: Attempt) -> Asset:
        spec = ImageSpec(url=media.served)
        if not media.url:
            return Asset("", spec, b"", "", media.size)
        data = read_image(self._folder, media)
        key = f"{self._url_key}/{attempt.role}/{attempt.number}"
        url = self.line.shelf.offer(Asset("", spec, data, "", media.size), key)
        return Asset("", spec, data, "", media.size, url=url)


def _with(renamed: dict[str, str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with(renamed, child) for key, child in value.items()}
    if isinstance(value, list):
        return [_with(renamed, child) for child in value]
    if isinstance(value, str):
        for old, new in renamed.items():
            value = value.replace(old, new)
    return value
