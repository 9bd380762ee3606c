"""The routes that generate, each with its own wire form."""

from vlm_conform.simulator.apis.base import Api
from vlm_conform.simulator.apis.chat import Chat
from vlm_conform.simulator.apis.completion import Completion
from vlm_conform.simulator.apis.messages import Messages
from vlm_conform.simulator.apis.ollama import OllamaChat, OllamaGenerate
from vlm_conform.simulator.apis.responses import Responses

APIS: dict[str, type[Api]] = {
    api.route: api for api in (Chat, Responses, Messages, OllamaChat, OllamaGenerate, Completion)
}
