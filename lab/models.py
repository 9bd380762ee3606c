"""The small models that the lab serves, as Hugging Face folders and as GGUF files."""

import json
import shutil
from pathlib import Path

from lab import builds
from lab.toolbox import cached, download, run

DEFAULT_MODEL = "SmolVLM-256M-Instruct"
# One 512 px tile for each image; the default of up to 17 tiles is too slow for a CPU.
ONE_TILE = {"do_image_splitting": False, "size": {"longest_edge": 512}}

_DOWNLOAD = """
import sys
from huggingface_hub import snapshot_download
wanted = ["*.json", "*.txt", "*.jinja", "*.safetensors"]
snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=wanted, ignore_patterns="*/*")
"""


def weights(model: str) -> Path:
    python = builds.vllm() / "bin" / "python"
    return cached(
        f"models/{model}",
        lambda folder: download(python, "-c", _DOWNLOAD, f"HuggingFaceTB/{model}", folder),
    )


def takes_images(model: str) -> bool:
    return (weights(model) / "preprocessor_config.json").exists()


def one_tile_weights(model: str) -> Path:
    def build(folder: Path) -> None:
        shutil.copytree(weights(model), folder, ignore=shutil.ignore_patterns(".*"))
        settings = folder / "preprocessor_config.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | ONE_TILE))

    return cached(f"one-tile/{model}", build)


def gguf(model: str, precision: str = "f16") -> tuple[Path, Path]:
    """The language model and its projector."""

    def build(folder: Path) -> None:
        python = builds.gguf_converter() / "bin" / "python"
        script = builds.conda_llama_cpp("5649") / "bin" / "convert_hf_to_gguf.py"
        folder.mkdir()
        convert = (python, script, weights(model), "--outtype", precision, "--outfile")
        run(*convert, folder / f"{model}.gguf")
        run(*convert, folder / "mmproj.gguf", "--mmproj")

    folder = cached(f"gguf/{model}-{precision}", build)
    return folder / f"{model}.gguf", next(folder.glob("mmproj*.gguf"))
