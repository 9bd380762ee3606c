"""Serves one request correctly. A defect is a subclass that replaces one of these steps."""

import json
import time
from collections.abc import Iterable, Iterator
from email.message import Message as Headers
from typing import Any, NoReturn, Protocol

from vlm_conform.simulator.intake import Intake
from vlm_conform.simulator.job import Answer, Channel, Choice, HttpError, Job, Json, Message, Token
from vlm_conform.simulator.machine import Machine
from vlm_conform.simulator.model.prompt import Prompt, tokenize
from vlm_conform.simulator.model.sight import Sight
from vlm_conform.simulator.model.speech import THOUGHT, Model

_MAX_CHOICES = 16
_POLL_SECONDS = 0.02
_MAX_PREFIXES = 200_000


class HungUpError(Exception):
    """Nobody is left to answer: the client has gone, or the server has."""


class Caller(Protocol):
    @property
    def headers(self) -> Headers: ...

    def has_hung_up(self) -> bool: ...

    def keep_alive(self) -> None:
        """Send a stream something that is no token."""


class Engine(Intake):
    def __init__(self, machine: Machine, job: Job, caller: Caller, number: int) -> None:
        super().__init__(machine, job)
        self.caller = caller
        self.setup = machine.options
        self.model = Model(self.setup.misread_rate, self.setup.seed)
        self.answer = Answer(number, job.model or self.setup.models[0])

    def prepare(self) -> Prompt:
        """All that comes before the first token, and so before the HTTP status."""
        self.hold(0)
        self.admit()
        prompt = self.fitted(self.prompt(self.messages()))
        self.answer.cached_tokens = self.cached_tokens(prompt)
        self.answer.prompt_tokens = self.prompt_tokens(prompt)
        self.answer.tool = (self.tool() or {}).get("name")
        self.hold(prompt.tokens)
        prompt = self.prefill(prompt)
        self.machine.count("prompt_tokens_total", prompt.tokens)
        return prompt

    def admit(self) -> None:
        attachments = self.job.attachments
        if self.answer.model not in self.setup.models:
            raise HttpError(404, f"The model `{self.answer.model}` does not exist.")
        if attachments and self.setup.text_only:
            raise HttpError(400, f"{self.answer.model} is not a multimodal model")
        if len(attachments) > self.setup.image_limit:
            limit = self.setup.image_limit
            raise HttpError(400, f"At most {limit} image(s) may be provided in one prompt.")
        if any(part.detail not in (None, "auto", "low", "high") for part in attachments):
            raise HttpError(400, "'detail' must be auto, low or high")
        if not 1 <= self.choice_count() <= _MAX_CHOICES:
            raise HttpError(400, f"'n' must be from 1 to {_MAX_CHOICES}")
        if (cap := self.cap()) is not None and cap < 1:
            raise HttpError(400, "The token cap must be at least 1")
        self.option("mm_processor_kwargs", dict)

    def option(self, name: str, kind: type) -> Any:
        value = self.job.options.get(name)
        if value is not None and type(value) is not kind:
            raise HttpError(400, f"'{name}' has the wrong type")
        return value

    def messages(self) -> tuple[Message, ...]:
        return self.job.messages

    def prompt(self, messages: tuple[Message, ...]) -> Prompt:
        items: list[str | Sight] = []
        for message in messages:
            for part in message.parts:
                items += [part] if isinstance(part, str) else self.perceive(part)
        questions = [message.text for message in messages if message.role == "user"]
        return Prompt(tuple(items), next(filter(None, reversed(questions)), ""))

    def fitted(self, prompt: Prompt) -> Prompt:
        if (tokens := prompt.tokens) >= (limit := self.setup.context_length):
            raise HttpError(
                400, f"This model's maximum context length is {limit} tokens, not {tokens}."
            )
        return prompt

    @property
    def uses_cache(self) -> bool:
        return self.setup.prefix_cache and self.job.options.get("cache_prompt") is not False

    @property
    def salt(self) -> str:
        return self.option("cache_salt", str) or ""

    def cached_tokens(self, prompt: Prompt) -> int:
        if not self.uses_cache:
            return 0
        prefixes, known = dict(prompt.prefixes(self.salt)), self.machine.prefixes
        with self.machine.lock:
            cached = max((length for key, length in prefixes.items() if key in known), default=0)
            if len(known) > _MAX_PREFIXES:
                known.clear()
            known.update(prefixes)
        self.machine.count("prefix_cache_hits_total", cached)
        return cached

    def hits_an_image(self, prompt: Prompt) -> bool:
        return bool(prompt.sights) and self.answer.cached_tokens > prompt.tokens_before_image

    def prompt_tokens(self, prompt: Prompt) -> int:
        return prompt.tokens

    def prefill(self, prompt: Prompt) -> Prompt:
        """Returns the prompt as it stands in the KV cache."""
        self.wait(self.setup.latency)
        return prompt

    def generate(self, prompt: Prompt) -> Iterator[Token]:
        room = self.setup.context_length - prompt.tokens
        cap = min(self.cap() or room, room)
        for index in range(self.choice_count()):
            choice = Choice(finish="tool_calls" if self.answer.tool else "stop")
            self.answer.choices.append(choice)
            for channel, text in self.draft(prompt, index):
                if len(choice.tokens) >= cap:
                    choice.finish = "length"
                    break
                self.wait(self.setup.token_latency)
                choice.tokens.append(Token(text, channel, index))
                self.machine.count("generation_tokens_total")
                yield choice.tokens[-1]

    def draft(self, prompt: Prompt, index: int) -> Iterator[tuple[Channel, str]]:
        if self.setup.thinking == "field":
            yield from (("thinking", token) for token in tokenize(THOUGHT))
        elif self.setup.thinking == "tags":
            yield from (("text", token) for token in ["<think>", *tokenize(THOUGHT), "</think>"])
        channel: Channel = "tool" if self.answer.tool else "text"
        yield from ((channel, token) for token in self.speak(prompt, index))

    def speak(self, prompt: Prompt, index: int) -> Iterable[str]:
        if (schema := self.schema()) is not None:
            return tokenize(json.dumps(self.model.fill(schema, prompt)))
        text = self.model.answer(prompt)
        for stop in self.stops():
            text = text.partition(stop)[0]
        return tokenize(text)

    def cap(self) -> int | None:
        caps = (self.option(name, int) for name in ("max_completion_tokens", "max_tokens"))
        return next((cap for cap in caps if cap is not None), None)

    def choice_count(self) -> int:
        count: int | None = self.option("n", int)
        return 1 if count is None else count

    def stops(self) -> list[str]:
        stop = self.job.options.get("stop")
        return [s for s in (stop if isinstance(stop, list) else [stop]) if s and isinstance(s, str)]

    def tool(self) -> Json | None:
        """The function that the request obliges the model to call."""
        tools = [
            tool["function"]
            for tool in self.option("tools", list) or ()
            if isinstance(tool, dict) and isinstance(tool.get("function"), dict)
        ]
        match self.job.options.get("tool_choice"):
            case {"function": {"name": name}}:
                return next((tool for tool in tools if tool.get("name") == name), None)
            case "required":
                return next(iter(tools), None)
        return None

    def schema(self) -> Any:
        if tool := self.tool():
            return tool.get("parameters", {"type": "object"})
        match self.job.options.get("response_format"):
            case {"type": "json_schema", "json_schema": {"schema": schema}}:
                return schema
            case {"type": "json_object"}:
                return {"type": "object"}
        return None

    def outgoing(self, body: Json) -> Json | None:
        """The last look at a reply's body, or at one event of a stream."""
        return body

    def hold(self, tokens: int) -> None:
        with self.machine.lock:
            self.machine.slots[self.answer.number] = tokens

    def release(self, *, abandoned: bool) -> None:
        with self.machine.lock:
            self.machine.slots.pop(self.answer.number, None)

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if self.machine.closing.wait(min(left, _POLL_SECONDS)) or self.caller.has_hung_up():
                raise HungUpError

    def hang(self) -> NoReturn:
        while True:
            self.wait(1)

    def crash(self, assertion: str) -> NoReturn:
        self.machine.log(f"GGML_ASSERT({assertion}) failed")
        self.machine.halt()
        raise HungUpError
