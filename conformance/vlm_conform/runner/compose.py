"""Turns a step into a request, and into the judge's brief."""

import re
import zlib
from dataclasses import dataclass, replace
from typing import Any

from vlm_conform.catalog.model import Part, Step
from vlm_conform.dialects.base import RawPrompting
from vlm_conform.dialects.neutral import Media, Piece, Request, Turn, Verbatim
from vlm_conform.judge.assessment import SHORT_ANSWER_TOKENS, Brief
from vlm_conform.media.asset import Asset
from vlm_conform.media.cards import CARD_SIZE
from vlm_conform.media.content import filler
from vlm_conform.media.shelf import Shelf
from vlm_conform.media.studio import Studio
from vlm_conform.media.tensors import embeds_value
from vlm_conform.runner.facts import Abilities
from vlm_conform.servers.identify import Profile

# Overflows the contexts that servers default to. A larger one shows in the usage.
_OVERFLOW_OF_UNKNOWN_CONTEXT = 40_000
_ASSUMED_CONTEXT = 4096
# Filler leaves the rest of the context to the images and the answer.
_FILLER_SHARE = 0.25
_LONG_PROMPT_CHARACTERS = 1000
_STOP_WORD = re.compile(r"(?<=\s)[^\W_]{4,}")


@dataclass(frozen=True)
class Composer:
    studio: Studio
    profile: Profile
    shelf: Shelf
    extra_body: dict[str, Any]
    abilities: Abilities

    def request(
        self, step: Step, history: tuple[Turn, ...] = (), stop: str | None = None
    ) -> Request:
        turns = tuple(
            Turn(role, tuple(map(self._piece, content))) for role, content in step.turns()
        )
        options: dict[str, Any] = {"temperature": 0}
        if "max_completion_tokens" not in step.options:
            options["max_tokens"] = SHORT_ANSWER_TOKENS + self.abilities.thinking_room
        options |= (
            self.extra_body | self._with_room_to_think(step) | ({"stop": [stop]} if stop else {})
        )
        options = {name: value for name, value in options.items() if value is not None}
        model = str(options.pop("model", self.profile.model))
        return Request(model, history + turns, options, step.stream, bare=step.prompt == "bare")

    def brief(self, step: Step, request: Request, dialect: str, *, optional: bool) -> Brief:
        assets = [media.asset for media in request.media()]
        contents = {name: self.studio.content(name) for name in step.expect.reads}
        room = self.abilities.thinking_room if self.abilities.thinks else 0
        open_ended = not (step.expect.reads or step.expect.finish == "stop")
        overflows = any(part.filler == "overflow" for part in step.parts())
        return Brief(
            expect=step.expect,
            reads={name: content for name, content in contents.items() if content},
            shown=tuple(asset.content.text for asset in assets if asset.content),
            prompt=request.text,
            options=dict(request.options),
            cap=request.cap,
            long_answer=open_ended
            and (request.cap is None or request.cap - room > SHORT_ANSWER_TOKENS),
            model_thinks=self.abilities.thinks,
            dialect=dialect,
            may_decline=optional or step.expect.outcome == "answer-if-supported",
            image_count=len(assets),
            own_pictures=any(asset.spec.file for asset in assets),
            textless=bool(assets) and all(map(_is_textless, assets)),
            large_input=len(request.text) > _LONG_PROMPT_CHARACTERS
            or any(max(asset.size) > max(CARD_SIZE) for asset in assets),
            by_url=any(asset.url for asset in assets),
            uncertain_overflow=self._overflow()
            if overflows and not self.profile.context_length
            else None,
        )

    def _with_room_to_think(self, step: Step) -> dict[str, Any]:
        """A step's own cap is for its answer, unless the cap itself is what it tests."""
        if not self.abilities.thinks or step.expect.finish == "length":
            return step.options
        caps = {name: step.options.get(name) for name in ("max_tokens", "max_completion_tokens")}
        room = self.abilities.thinking_room
        return step.options | {
            name: cap + room for name, cap in caps.items() if isinstance(cap, int)
        }

    def _piece(self, part: str | Part) -> Piece:
        if isinstance(part, str):
            return part
        if name := part.image or part.video:
            asset = self.studio.asset(name)
            if asset.spec.url:
                asset = replace(asset, url=self.shelf.offer(asset, self.studio.key))
            # A client's id for an image must not collide with an earlier run's.
            uuid = part.uuid and f"{part.uuid}-{zlib.crc32(self.studio.key.encode()):08x}"
            return Media("image" if part.image else "video", asset, part.detail, uuid)
        if part.ask:
            return self.studio.question(part.ask)
        if part.filler == "overflow":
            return filler(self._overflow(), self.studio.key)
        if part.filler:
            room = int((self.profile.context_length or _ASSUMED_CONTEXT) * _FILLER_SHARE)
            return filler(min(part.filler, room), f"{self.studio.key}/{part.filler}")
        if part.embeds:
            return Verbatim(
                {
                    "type": "image_embeds",
                    "image_embeds": embeds_value(part.embeds, self.studio.folder),
                }
            )
        if part.marker:
            return self.profile.marker or RawPrompting.marker
        return Verbatim(part.raw or {})

    def _overflow(self) -> int:
        context = self.profile.context_length
        return min(context * 3 // 2, 4_000_000) if context else _OVERFLOW_OF_UNKNOWN_CONTEXT


def _is_textless(asset: Asset) -> bool:
    return asset.spec.card in ("blank", "colour") and not asset.spec.fixture


def stop_word(answer: str) -> str | None:
    """A word from the middle of an answer, which the same request will reach again."""
    words = _STOP_WORD.findall(answer.strip())
    return words[len(words) // 2] if words else None
