"""Spells a script as a case file again."""

import hashlib
import re
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from vlm_conform.catalog.images import ImageSpec
from vlm_conform.catalog.model import CaseFile, Part, Script, Step
from vlm_conform.files.disk import read_bytes, write_atomically
from vlm_conform.media.asset import MAX_FILE_BYTES
from vlm_conform.media.studio import Studio

# Anything else is quoted, so that no reader can take it for a number, a flag or a date.
_PLAINLY_TEXT = re.compile(r"[A-Za-z][\w ./-]*", re.ASCII)


def without_unused_images(script: Script) -> Script:
    parts = [part for step in script.steps for part in step.parts()]
    used = {name for part in parts for name in (part.image, part.video, part.ask)}
    used |= {name for step in script.steps for name in step.expect.reads}
    used |= {image.like for name, image in script.images.items() if name in used}
    images = {name: image for name, image in script.images.items() if name in used}
    return Script(images, script.rounds)


def with_script(spec: CaseFile, script: Script) -> CaseFile:
    images = {
        name: replace(image, card=None) if image.like else image
        for name, image in script.images.items()
    }
    steps = tuple(
        _shorthand(steps[0]) if len(steps) == 1 else Step(together=tuple(map(_shorthand, steps)))
        for steps in script.rounds
    )
    return replace(spec, images=images, steps=steps)


def save_case(spec: CaseFile, folder: Path, path: Path) -> list[Path]:
    """The case's files are in `folder`, and are written anew beside `path`. Returns them."""
    files: dict[str, bytes] = {}

    def kept(data: bytes, suffix: str) -> str:
        # Named after its content, so that it cannot replace one of the user's files.
        file = f"{path.stem}-{hashlib.sha256(data).hexdigest()[:8]}{suffix}"
        files[file] = data
        return file

    images = dict(spec.images)
    for name, image in spec.images.items():
        if image.file:
            stored = replace(image, damage=None, base64="plain")
            asset = Studio({name: stored}, "", folder).asset(name)
            suffix = f".{image.format or 'png'}" if image.recodes else Path(image.file).suffix
            file = kept(asset.data, suffix)
            images[name] = ImageSpec(
                file=file, damage=image.damage, mime=image.mime, base64=image.base64, url=image.url
            )

    def copied(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [copied(child) for child in value]
        if not isinstance(value, dict):
            return value
        if isinstance(embeds := value.get("embeds"), dict) and (source := embeds.get("file")):
            file = kept(read_bytes(folder / source, MAX_FILE_BYTES), Path(source).suffix)
            return value | {"embeds": embeds | {"file": file}}
        return {
            key: copied(child) for key, child in value.items() if (key, child) != ("expect", {})
        }

    tree = copied(msgspec.to_builtins(replace(spec, images=images)))
    for file, data in files.items():
        write_atomically(path.with_name(file), data)
    text = yaml.dump(tree, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=100)
    write_atomically(path, text)
    return [path.with_name(file) for file in files]


def _shorthand(step: Step) -> Step:
    name = next(iter(step.expect.reads), None)
    if step.expect.reads == (name,) and step.user == (Part(image=name), Part(ask=name)):
        return replace(step, read=name, user=None, expect=replace(step.expect, reads=()))
    return step


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None if _PLAINLY_TEXT.fullmatch(data) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)
