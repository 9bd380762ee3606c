"""Every fenced block of the README and docs/ is checked for real, and every relative link."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt
from PIL import Image

from vlm_conform.catalog.loader import load_cases
from vlm_conform.cli import cli
from vlm_conform.configuration import resolve_settings
from vlm_conform.files.typed import convert
from vlm_conform.files.yaml_tree import read_documents
from vlm_conform.results.baseline_file import read_baseline
from vlm_conform.results.case_names import CaseNames
from vlm_conform.results.signatures import Signature, known
from vlm_conform.simulator import Simulator
from vlm_conform.simulator.__main__ import main as simulator_command
from vlm_conform.simulator.defects import parse_defect
from vlm_conform.simulator.engine import Engine

ROOT = Path(__file__).parents[1]
PAGES = {
    page: MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
}
BLOCKS = {
    f"{page.name}:{token.map[0] + 1}": token
    for page, tokens in PAGES.items()
    for token in tokens
    if token.type in ("fence", "code_block")
}
# The faults that the examples speak of, and a few cases that keep each run short.
DEFECTS = ("mime-trusted", "png-only", "frames-as-embeddings")
FEW_CASES = "format/webp and not lossless or png-labelled-jpeg or mine/ or minimized/"
OWN_CASE = "{id: mine/x, images: {a: {card: auto, format: webp}}, steps: [{read: a}]}"
ANSWERS = "".join(json.dumps({"text": text}) + "\n" for text in ("A cat.", "!" * 30))


@dataclass
class Desk:
    """The server of the examples, and a folder with the files that they name."""

    url: str
    folder: Path
    summary: str


def vlm_conform(*arguments, stdin=None):
    done = CliRunner().invoke(
        cli, arguments, input=stdin, catch_exceptions=False, standalone_mode=False
    )
    assert done.return_value in (None, 0, 1), done.output
    return done.output


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    with pytest.MonkeyPatch.context() as patch, Simulator(DEFECTS) as server:
        for name in list(os.environ):
            if name.startswith(("VLM_CONFORM_", "GITHUB_", "PYTEST_ADDOPTS")):
                patch.delenv(name)
        patch.setenv("VLM_CONFORM_KEYWORD", FEW_CASES)
        patch.setenv("VLM_CONFORM_SEED", "1")
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        with chdir(folder):
            run = ("--endpoint", server.url, "--destructive")
            summary = vlm_conform(*run, "--write-baseline", "baseline.yaml")
            vlm_conform(*run, "--shard", "1/3", "--report-dir", "shards/1")
        (folder / "shards/2").mkdir()
        for name in ("old-reports", "new-reports"):
            shutil.copytree(folder / "reports", folder / name)
        for name in ("vllm.json", "llama-cpp.json"):
            shutil.copy(folder / "reports/results.json", folder / name)
        for name in ("logo.yaml", "my-case.yaml"):
            (folder / name).write_text(OWN_CASE)
        (folder / "answers.jsonl").write_text(ANSWERS)
        Image.new("RGB", (64, 64)).save(folder / "receipt.png")
        yield Desk(server.url, folder, summary)


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def check_vlm_conform(arguments, desk):
    command = cli.get_command(None, arguments[0])
    words = arguments[1:] if command else arguments
    flags = (command or cli).make_context("vlm-conform", list(words)).params
    if "endpoint" in flags:
        launch = resolve_settings(flags).launch
        # These need the reader's own server or network.
        if flags["media_bind"] or (launch and "vlm_conform.simulator" not in launch):
            return
        # The last of a repeated option counts, so no example reaches the address that it names.
        arguments += [] if launch else ["--endpoint", desk.url]
        arguments += ["--model", "simulated-vlm"] if flags["model"] else []
        arguments += ["--budget", "10"] if "budget" in flags else []
    # The demo takes seconds, and test_demo.py runs it.
    if arguments[0] != "demo":
        vlm_conform(*arguments)


def check_pytest(arguments, desk):
    if not arguments[0].startswith("--vlm-"):
        assert (ROOT / arguments[0]).exists()
        return
    command = [sys.executable, "-m", "pytest", *arguments, "--vlm-endpoint", desk.url]
    done = subprocess.run([*command, "-n0", "-k", FEW_CASES], capture_output=True, text=True)
    assert "Gate failed" in done.stdout, done.stdout + done.stderr


def check_python(arguments, desk):
    match arguments:
        case ["-m", "vlm_conform.simulator", *options]:
            for defect in simulator_command.make_context("simulator", options).params["defects"]:
                parse_defect(defect)
        case ["-m", package, *_]:
            assert (ROOT / package / "__main__.py").is_file()
        case [script, *_]:
            assert (ROOT / script).is_file()


def check_nox(arguments, desk):
    if arguments:
        assert arguments[0] == "-s"
        assert f"def {arguments[1]}(" in (ROOT / "noxfile.py").read_text(encoding="utf-8")


def check_sh(arguments, desk):
    assert Path("reports", arguments[0]).is_file()


PROGRAMS = {
    "vlm-conform": check_vlm_conform,
    "pytest": check_pytest,
    "python": check_python,
    "nox": check_nox,
    "sh": check_sh,
    **dict.fromkeys(("apt-get", "git", "make", "pip", "python3", "tail")),
}


def commands(script):
    """A real shell reads the script, with programs that only note their arguments."""
    stubs, log = Path(".venv/bin").resolve(), saved("commands", "").resolve()
    stubs.mkdir(parents=True, exist_ok=True)
    for name in PROGRAMS:
        stub = f'#!/bin/sh\nprintf "%s\\0" {name} "$@" "\n" >> "$LOG"\n'
        saved(stubs / name, stub).chmod(0o755)
    variables = {"PATH": str(stubs), "LOG": str(log), "URL": "http://localhost:8000"}
    done = subprocess.run(["/bin/sh", "-euc", script], env=variables, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b""), "Is each program in PROGRAMS?"
    return [line.split("\0") for line in log.read_text().split("\0\n\0")[:-1]]


def check_script(text, desk):
    for program, *arguments in commands(text):
        if check := PROGRAMS[program]:
            check(arguments, desk)


def check_transcript(text, desk):
    for exchange in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, _, output = exchange.partition("\n")
        (command,) = (words for words in commands(line) if words[0] == "vlm-conform")
        assert vlm_conform(*command[1:], stdin=ANSWERS).strip() == output.strip()


def check_case(text, desk):
    schema = json.loads((ROOT / "schemas/case.schema.json").read_text(encoding="utf-8"))
    Draft202012Validator(schema).validate(yaml.safe_load(text))
    cases = load_cases([saved("case.yaml", text)])
    # The simulator cannot know what a reader's own picture shows.
    if not any(image.file for case in cases for image in case.spec.images.values()):
        summary = vlm_conform("--endpoint", desk.url, "--cases", "case.yaml")
        assert f"\n{len(cases)} pass;" in summary


def check_baseline(text, desk):
    assert read_baseline(saved("baseline.yaml", text), CaseNames([])).baseline.failures


def check_settings(text, desk):
    saved("vlm-conform.toml", text)
    assert resolve_settings({}).endpoint in text


def check_signature(text, desk):
    path = saved("signature.yaml", text)
    (signature,) = convert(read_documents(path)[0], list[Signature], path)
    assert signature in known().signatures


def check_workflow(text, desk):
    inputs = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))["inputs"]
    steps = [step for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]]
    used = {key for step in steps if "vlm-conform@" in step["uses"] for key in step["with"]}
    assert set() < used <= set(inputs)


def check_gitlab_job(text, desk):
    for job in yaml.safe_load(text).values():
        check_script("\n".join(job["script"]), desk)


def check_program(text, desk):
    given = {"Engine": Engine, "Image": Image}
    names = runpy.run_path(str(saved("example.py", text)), given)
    for defect in (value for value in names.values() if Engine in getattr(value, "__bases__", ())):
        assert {name for name in vars(defect) if not name.startswith("_")} <= set(dir(Engine))


def check_summary(text, desk):
    assert text in desk.summary


def check_proof(text, desk):
    assert text in (ROOT / "tests/simulator/proofs.py").read_text(encoding="utf-8")


# A block's language, a pattern that one of its lines starts with, and its check.
KINDS = [
    ("sh", "", check_script),
    ("console", r"\$ ", check_transcript),
    ("python", "", check_program),
    ("toml", "", check_settings),
    ("yaml", "steps:", check_case),
    ("yaml", "failures:", check_baseline),
    ("yaml", "  when:", check_signature),
    ("yaml", "jobs:", check_workflow),
    ("yaml", "  script:", check_gitlab_job),
    ("text", "FAIL ", check_summary),
    ("text", r"Proof\(", check_proof),
    ("text", "catalog ─", None),
]


@pytest.mark.parametrize("place", BLOCKS)
def test_each_block_works(place, desk, tmp_path, monkeypatch):
    block = BLOCKS[place]
    checks = [
        check
        for language, start, check in KINDS
        if block.info == language and re.search(f"^{start}", block.content, re.MULTILINE)
    ]
    assert len(checks) == 1, "Give the block a language, or its kind a row in KINDS."
    monkeypatch.chdir(shutil.copytree(desk.folder, tmp_path / "desk"))
    if check := checks[0]:
        check(block.content, desk)


def anchors(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    titles = (tokens[at + 1].content for at, one in enumerate(tokens) if one.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_relative_link_leads_somewhere(page):
    inline = (child for token in PAGES[page] for child in token.children or ())
    broken = []
    for link in {token.attrs.get("href") or token.attrs.get("src") for token in inline}:
        if link and "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(link)
    assert broken == []
