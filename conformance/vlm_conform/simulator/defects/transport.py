"""Faults in how an image or a request reaches the server."""

import mimetypes
import re
from urllib.parse import quote, unquote

from vlm_conform.simulator.download import Download
from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import Attachment, HttpError
from vlm_conform.simulator.model.prompt import Prompt
from vlm_conform.simulator.model.sight import Sight

_BODY_LIMIT = 2_000_000
_HEADER_LIMIT = 12
_CHARACTERS_A_TOKEN = 100


class StrictBase64(Engine):
    """Base64 with line breaks, or without its padding, is refused."""

    def unbase64(self, text: str) -> bytes:
        if len(text) % 4 or "\n" in text:
            raise HttpError(400, "Invalid base64-encoded string")
        return super().unbase64(text)


class StrictDataUrl(Engine):
    """A data URL must be in lower case, and have no parameter."""

    def media_type(self, header: str) -> str:
        if not re.fullmatch(r"[a-z]+/[a-z0-9-]+;base64", header):
            raise HttpError(400, "Invalid data URL")
        return super().media_type(header)


class UnknownMimeError(Engine):
    """The declared type is looked up in a table, with no default: HTTP 500."""

    def media_type(self, header: str) -> str:
        mime = super().media_type(header)
        if not mime.startswith(("image/", "video/")):
            raise HttpError(500, f"KeyError: '{mime}'")
        return mime


class BareBase64AsPath(Engine):
    """Where a URL is due, anything without a scheme is taken for a file name: HTTP 500."""

    def load(self, source: str) -> tuple[bytes, str]:
        if self.job.route.startswith("/v1/") and ":" not in source:
            raise HttpError(500, "OSError: File name too long")
        return super().load(source)


class Base64CountedAsText(Engine):
    """An image's base64 is counted among the prompt's tokens."""

    def prompt_tokens(self, prompt: Prompt) -> int:
        characters = sum(len(str(part.source)) for part in self.job.attachments)
        return super().prompt_tokens(prompt) + characters // _CHARACTERS_A_TOKEN


class BodyLimit(Engine):
    """A body over 2 MB gets HTTP 413."""

    def admit(self) -> None:
        if int(self.caller.headers.get("Content-Length", 0)) > _BODY_LIMIT:
            raise HttpError(413, "Failed to buffer the request body: length limit exceeded")
        super().admit()


class HeaderLimit(Engine):
    """There is room for twelve headers, which is fewer than the official client sends."""

    def admit(self) -> None:
        if len(self.caller.headers) > _HEADER_LIMIT:
            raise HttpError(431, "Too many request headers")
        super().admit()


class DetailRejected(Engine):
    """The field `detail` is unknown, and unknown fields are forbidden."""

    def admit(self) -> None:
        if any(part.detail for part in self.job.attachments):
            raise HttpError(400, "Extra inputs are not permitted: detail")
        super().admit()


class UrlIgnored(Engine):
    """An image given by URL is skipped without a word."""

    def perceive(self, attachment: Attachment) -> list[Sight]:
        return [] if str(attachment.source).startswith("http://") else super().perceive(attachment)


class UrlUnquoted(Engine):
    """A URL is decoded and encoded again before it is fetched, which voids its signature."""

    def get(self, url: str) -> Download:
        return super().get(quote(unquote(url), safe=":/?&=+"))


class TypeFromUrlSuffix(Engine):
    """The format is guessed from how the URL ends: HTTP 500 if that tells nothing."""

    def fetch(self, url: str) -> tuple[bytes, str]:
        data, _ = super().fetch(url)
        mime = mimetypes.types_map.get("." + url.rpartition(".")[2])
        if mime is None:
            raise HttpError(500, "The image format could not be determined")
        return data, mime


class ContentTypeRequired(Engine):
    """A download whose Content-Type is not an image's is refused."""

    def fetch(self, url: str) -> tuple[bytes, str]:
        data, content_type = super().fetch(url)
        if not content_type.startswith("image/"):
            raise HttpError(400, "The URL does not point to an image")
        return data, content_type


class DownloadStatusError(Engine):
    """A download that gives anything but 200, even a redirect, raises: HTTP 500."""

    def get(self, url: str) -> Download:
        reply = super().get(url)
        if reply.status != 200:
            raise HttpError(500, f"ClientResponseError: {reply.status}")
        return reply
