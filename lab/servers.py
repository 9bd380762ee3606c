"""How each real server is installed and started on loopback."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lab import builds, models
from lab.toolbox import LabError, cached, run

THREADS = os.environ.get("VLM_CONFORM_LAB_THREADS", "2")
CONTEXT = "4096"
_OLLAMA_TEMPLATE = (
    '<|im_start|>{{ range .Messages }}{{ if eq .Role "user" }}User'
    '{{ else if eq .Role "system" }}System{{ else }}Assistant{{ end }}'
    ": {{ .Content }}<end_of_utterance>\n{{ end }}Assistant:"
)


@dataclass(frozen=True)
class Start:
    command: list[str | Path]
    environment: dict[str, str] = field(default_factory=dict)
    folder: Path | None = None


def _torch_environment(build: Path) -> dict[str, str]:
    return {
        "PATH": f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "OMP_NUM_THREADS": THREADS,
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    }


def _processor_has(feature: str) -> bool:
    return feature in Path("/proc/cpuinfo").read_text()


def _torch_precision() -> str:
    # Without AVX-512, bfloat16 is emulated and several times slower than float32.
    return "bfloat16" if _processor_has("avx512") else "float32"


def _vllm(model: str, port: int) -> Start:
    command: list[str | Path] = [
        # The `vllm` command fails on the CPU wheel's package name.
        *(builds.vllm() / "bin" / "python", "-m", "vllm.entrypoints.openai.api_server"),
        *("--model", models.weights(model), "--served-model-name", model),
        *("--host", "127.0.0.1", "--port", str(port), "--max-model-len", CONTEXT),
        *("--dtype", _torch_precision(), "--enforce-eager"),
    ]
    if models.takes_images(model):
        command += ["--mm-processor-kwargs", json.dumps(models.ONE_TILE)]
    return Start(
        command,
        _torch_environment(builds.vllm())
        | {
            "VLLM_NO_USAGE_STATS": "1",
            "VLLM_HOST_IP": "127.0.0.1",
            "GLOO_SOCKET_IFNAME": "lo",
            "VLLM_CPU_KVCACHE_SPACE": "2",
            "VLLM_CPU_OMP_THREADS_BIND": "nobind",
        },
    )


def _transformers(install: Callable[[], Path], model: str, port: int) -> Start:
    build, weights = install(), models.one_tile_weights(model)
    return Start(
        [
            *(build / "bin" / "transformers", "serve", weights.name),
            *("--host", "127.0.0.1", "--port", str(port), "--device", "cpu"),
            *("--dtype", _torch_precision()),
        ],
        _torch_environment(build),
        # A relative name keeps this machine's paths out of the results.
        folder=weights.parent,
    )


def _llama_cpp(install: Callable[[], Path], precision: str, model: str, port: int) -> Start:
    language_model, projector = models.gguf(model, precision)
    return Start(
        [
            *(install() / "bin" / "llama-server", "-m", language_model, "--mmproj", projector),
            *("--alias", model, "--host", "127.0.0.1", "--port", str(port)),
            *("-c", CONTEXT, "-t", THREADS, "--metrics"),
        ]
    )


def _conda_llama_cpp(build_number: str, model: str, port: int) -> Start:
    """These builds use SSE3 only: 16-bit floats are slow, and their BLAS encodes images faster."""
    start = _llama_cpp(partial(builds.conda_llama_cpp, build_number), "f32", model, port)
    return Start([*start.command, "-fa", "off"], {"MTMD_BACKEND_DEVICE": "BLAS"})


def _compiled_llama_cpp(model: str, port: int, *, with_ffmpeg: bool) -> Start:
    """It decodes video and WebP with any ffmpeg on its PATH, so the machine's own is kept off."""
    precision = "bf16" if _processor_has("avx512_bf16") else "f16"
    start = _llama_cpp(builds.compiled_llama_cpp, precision, model, port)
    programs = builds.ffmpeg() if with_ffmpeg else builds.compiled_llama_cpp()
    return Start(start.command, {"PATH": str(programs / "bin")})


def _ollama(version: str, model: str, port: int) -> Start:
    program = builds.ollama(version) / "bin" / "ollama"
    language_model, projector = models.gguf(model)

    def environment(store: Path) -> dict[str, str]:
        return {
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_MODELS": str(store),
            "OLLAMA_NO_CLOUD": "1",
        }

    def import_model(store: Path) -> None:
        store.mkdir()
        (store / "Modelfile").write_text(
            f'FROM {language_model}\nFROM {projector}\nTEMPLATE """{_OLLAMA_TEMPLATE}"""\n'
            f"PARAMETER stop <end_of_utterance>\nPARAMETER num_thread {THREADS}\n"
        )
        settings = [f"{name}={value}" for name, value in environment(store).items()]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            ["env", *settings, program, "serve"], stdout=quiet, stderr=quiet
        ) as server:
            try:
                _wait_for_port(port)
                run("env", *settings, program, "create", model.lower(), "-f", store / "Modelfile")
            finally:
                server.terminate()

    return Start(
        [program, "serve"], environment(cached(f"ollama-models/{version}-{model}", import_model))
    )


def _wait_for_port(port: int) -> None:
    for _ in range(150):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise LabError(f"Ollama did not open port {port} within 30 s")


SERVERS: dict[str, Callable[[str, int], Start]] = {
    "vllm": _vllm,
    "transformers": partial(_transformers, builds.vllm),
    "transformers-torchcodec": partial(_transformers, builds.transformers_with_decoder),
    "llama.cpp-b8646": partial(_conda_llama_cpp, "8646"),
    "llama.cpp-b9222": partial(_conda_llama_cpp, "9222"),
    "llama.cpp-f5e6915": partial(_compiled_llama_cpp, with_ffmpeg=False),
    "llama.cpp-f5e6915-ffmpeg": partial(_compiled_llama_cpp, with_ffmpeg=True),
    "ollama-0.9.6": partial(_ollama, "0.9.6"),
    "ollama-0.24.0": partial(_ollama, "0.24.0"),
}
