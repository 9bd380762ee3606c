"""Writes attempts to a folder as request bodies and images, without any secret."""

import hashlib
import itertools
import json
import mimetypes
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from vlm_conform.judge.assessment import Brief
from vlm_conform.media.asset import Asset
from vlm_conform.redaction import DISTINCTIVE_LENGTH, MASK, secrets_in_fields
from vlm_conform.results.recording import RecordedMedia, RecordedRequest, Try
from vlm_conform.runner.attempt import Attempt, Call
from vlm_conform.runner.line import Line
from vlm_conform.transport.client import wire_bytes


class Recorder:
    def __init__(self, line: Line, folder: Path) -> None:
        self._folder = folder
        self._redact = line.client.redact
        self._images: dict[bytes, str] = {}
        self.withheld = [
            name
            for name, value in line.settings.extra_body.items()
            if any(secrets_in_fields({name: value}))
            or self.masked(text := json.dumps(value)) != text
        ]

    def record(self, attempts: list[Attempt], name: str, *, with_images: bool = False) -> list[Try]:
        """The bodies are numbered in the order in which they were sent."""
        numbers = itertools.count(1)
        return [
            [
                [self._request(call, f"{name}-{next(numbers)}", with_images) for call in calls]
                for _, calls in itertools.groupby(attempt.calls, lambda call: call.round)
            ]
            for attempt in attempts
            if attempt.calls
        ]

    def masked(self, text: str) -> str:
        masked = self._redact(text)
        masks = masked.count(MASK) - text.count(MASK)
        hidden = len(text) - len(masked) + masks * len(MASK)
        # A short key such as "test" also occurs by chance, and masking that changes the request.
        return masked if hidden >= masks * DISTINCTIVE_LENGTH or text.startswith("http") else text

    def _request(self, call: Call, name: str, with_images: bool) -> RecordedRequest:
        exchange = call.exchange
        body = json.loads(exchange.body)
        safe = self._scrubbed(body)
        (self._folder / f"{name}.json").write_bytes(
            exchange.body if safe == body else wire_bytes(safe)
        )
        given_up = exchange.ending in ("stalled", "cut") and not call.step.abandon_after
        return RecordedRequest(
            file=f"{name}.json",
            brief=msgspec.convert(self._scrubbed(msgspec.to_builtins(call.brief)), Brief),
            stream=call.request.stream,
            official_client=call.step.client == "openai",
            abandon_after=call.step.abandon_after,
            given_up_after=round(exchange.seconds, 1) if given_up else None,
            media=[self._media(media.asset, with_images) for media in call.request.media()],
        )

    def _scrubbed(self, value: Any, *, holds_options: bool = True) -> Any:
        if isinstance(value, dict):
            return {
                key: self._scrubbed(child, holds_options=key == "options")
                for key, child in value.items()
                if not (holds_options and key in self.withheld)
            }
        if isinstance(value, list | tuple):
            return [self._scrubbed(child, holds_options=False) for child in value]
        return self.masked(value) if isinstance(value, str) else value

    def _media(self, asset: Asset, with_images: bool) -> RecordedMedia:
        media = RecordedMedia(size=asset.size)
        if with_images or asset.url:
            media.file = self._image(asset)
        if asset.url and (served := asset.spec.url):
            declared = asset.mime if served.content_type is None else served.content_type
            media.url, media.served = self.masked(asset.url), replace(served, content_type=declared)
        return media

    def _image(self, asset: Asset) -> str:
        digest = hashlib.sha256(asset.data).digest()
        if digest not in self._images:
            subtype = asset.true_mime.partition("/")[2]
            usual = f".{subtype}" if subtype.isalnum() else ".bin"
            suffix = mimetypes.guess_extension(asset.true_mime) or usual
            self._images[digest] = f"image-{len(self._images) + 1}{suffix}"
            (self._folder / self._images[digest]).write_bytes(asset.data)
        return self._images[digest]
