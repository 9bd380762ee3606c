"""Neutral requests to each API's wire form, and its replies back."""

from vlm_conform.dialects.base import Dialect
from vlm_conform.dialects.chat import Chat
from vlm_conform.dialects.completion import Completion, LegacyCompletion
from vlm_conform.dialects.messages import Messages
from vlm_conform.dialects.ollama import OllamaChat, OllamaGenerate
from vlm_conform.dialects.responses import Responses

DIALECTS: dict[str, Dialect] = {
    "chat": Chat(),
    "responses": Responses(),
    "messages": Messages(),
    "ollama": OllamaChat(),
    "ollama-generate": OllamaGenerate(),
    "completion": Completion(),
    "completion-legacy": LegacyCompletion(),
}
