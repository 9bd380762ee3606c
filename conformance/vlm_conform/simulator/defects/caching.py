"""Caches whose keys leave something out, or whose entries go wrong."""

from collections.abc import Hashable, Iterable

from PIL import Image

from vlm_conform.simulator.engine import Engine
from vlm_conform.simulator.job import Attachment, HttpError
from vlm_conform.simulator.model.prompt import Prompt, tokenize
from vlm_conform.simulator.model.sight import Sight

_BLOCK_TOKENS = 64
_RING_SLOTS = 4
_HASHED_BYTES = 512 * 1024
_HASH_VALUES = 4096


class StaleCache(Engine):
    """The prefix cache is keyed on the text, so a known prompt gets its earlier images."""

    def is_cacheable(self, prompt: Prompt) -> bool:
        return self.uses_cache

    def prefill(self, prompt: Prompt) -> Prompt:
        if self.is_cacheable(prompt):
            key = (StaleCache, self.salt, prompt.text, len(prompt.sights))
            prompt = self.machine.memory.setdefault(key, prompt)
        return super().prefill(prompt)


class StaleLongPrefix(StaleCache):
    """The same, in a cache that holds only whole blocks, which a short prompt never fills."""

    def is_cacheable(self, prompt: Prompt) -> bool:
        return self.uses_cache and len(tokenize(prompt.text)) >= _BLOCK_TOKENS


class CacheHitGetsLatest(Engine):
    """A cache hit reads the slot that was written last, so A, B, A shows B."""

    def prefill(self, prompt: Prompt) -> Prompt:
        memory = self.machine.memory
        if self.hits_an_image(prompt):
            prompt = prompt.showing(memory.get(CacheHitGetsLatest, prompt.sights))
        elif prompt.sights:
            memory[CacheHitGetsLatest] = prompt.sights
        return super().prefill(prompt)


class CacheHitLosesImage(Engine):
    """A cache hit that covers an image skips the encoder, and the model sees nothing."""

    def prefill(self, prompt: Prompt) -> Prompt:
        return super().prefill(prompt.showing([]) if self.hits_an_image(prompt) else prompt)


class WarmAnswerDiffers(Engine):
    """A cached prompt takes another numerical path, which changes the answer's wording."""

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        opening = ["Certainly", "! "] if self.hits_an_image(prompt) else []
        return [*opening, *super().speak(prompt, index)]


class CacheRingWraps(Engine):
    """The encoder cache is a ring of four slots, and forgets to write where it wraps round."""

    def encode(self, image: Image.Image) -> Sight:
        sight = super().encode(image)
        with self.machine.lock:
            ring: list[Sight] = self.machine.memory.setdefault(CacheRingWraps, [])
            if len(ring) == _RING_SLOTS:
                del ring[1:]
                return ring[0]
            ring.append(sight)
        return sight


class _EncoderCache(Engine):
    def remembered(self, key: Hashable, sight: Sight) -> Sight:
        earlier: Sight = self.machine.memory.setdefault((_EncoderCache, key), sight)
        return earlier


class CacheKeyedOnPixelBytes(_EncoderCache):
    """The encoder cache hashes the pixel bytes without their shape, mode or palette."""

    def encode(self, image: Image.Image) -> Sight:
        return self.remembered(hash(image.tobytes()), super().encode(image))


class CacheKeyedOnFirstRows(_EncoderCache):
    """To save time, the encoder cache hashes only the first 512 KiB of pixels."""

    def encode(self, image: Image.Image) -> Sight:
        key = (image.size, image.mode, hash(image.tobytes()[:_HASHED_BYTES]))
        return self.remembered(key, super().encode(image))


class CacheHashTooShort(_EncoderCache):
    """The encoder cache keeps 12 bits of its hash, so some of a few hundred images collide."""

    def encode(self, image: Image.Image) -> Sight:
        sight = super().encode(image)
        return self.remembered(int.from_bytes(sight.digest) % _HASH_VALUES, sight)


class UrlCached(Engine):
    """A URL is fetched once, and never again."""

    def fetch(self, url: str) -> tuple[bytes, str]:
        key = (UrlCached, url)
        if key not in self.machine.memory:
            self.machine.memory[key] = super().fetch(url)
        data, content_type = self.machine.memory[key]
        return data, content_type


class UuidMismatchCrash(Engine):
    """A client's id keys the cache, and a second image of another size under it aborts."""

    def perceive(self, attachment: Attachment) -> list[Sight]:
        sights = super().perceive(attachment)
        tokens = sum(sight.tokens for sight in sights)
        key = (UuidMismatchCrash, attachment.uuid)
        if attachment.uuid and self.machine.memory.setdefault(key, tokens) != tokens:
            self.crash("n_embeddings == n_placeholders")
        return sights


class RefusalPoisonsCache(Engine):
    """The images of a refused request are marked as cached and never stored: HTTP 500 later."""

    def prepare(self) -> Prompt:
        try:
            return super().prepare()
        except HttpError:
            for attachment in self.job.attachments:
                self.machine.memory[RefusalPoisonsCache, str(attachment.source)] = True
            raise

    def prefill(self, prompt: Prompt) -> Prompt:
        for attachment in self.job.attachments:
            if (RefusalPoisonsCache, str(attachment.source)) in self.machine.memory:
                raise HttpError(500, "Expected a cached item for this image's hash")
        return super().prefill(prompt)
