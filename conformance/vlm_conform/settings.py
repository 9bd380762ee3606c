"""The settings of a run. `configuration` gathers them from their sources."""

import secrets
from collections.abc import Mapping
from typing import Any

import msgspec

from vlm_conform import redaction
from vlm_conform.vocabulary import Suite


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    endpoint: str
    model: str | None = None
    api_key: str | None = None
    suite: Suite = Suite.STANDARD
    keyword: str | None = None
    cases: tuple[str, ...] = ()
    images: str | None = None
    seed: int = msgspec.field(default_factory=lambda: secrets.randbelow(10**9))
    workers: int = 1
    shard: tuple[int, int] | None = None
    strict: bool = False
    destructive: bool = False
    expect_cache: bool = False
    wait: float | None = None
    stall_timeout: float | None = None
    launch: str | None = None
    stop: str | None = None
    server_log: str | None = None
    media_bind: str = "127.0.0.1"
    media_url: str | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    report_dir: str = "reports"
    header: tuple[tuple[str, str], ...] = ()
    extra_body: dict[str, Any] = msgspec.field(default_factory=dict)
    ca_bundle: str | None = None
    show_images: bool = False
    simulated: bool = False

    def redactor(self, environment: Mapping[str, str]) -> redaction.Redactor:
        commands = filter(None, (self.launch, self.stop))
        return redaction.Redactor(
            [
                self.api_key or "",
                *redaction.secrets_in_url(self.endpoint),
                *redaction.secrets_in_url(self.media_url or ""),
                *redaction.secrets_in_headers(dict(self.header)),
                *redaction.secrets_in_fields(self.extra_body),
                *(
                    s
                    for command in commands
                    for s in redaction.secrets_in_command(command, environment)
                ),
            ]
        )
