"""`replay` and `minimize` take their settings from the same files as a run."""

from contextlib import closing

import pytest
from PIL import Image

from wire.raw_server import RawServer, reply, routes

SETTINGS = """
endpoint = "{url}"
ca-bundle = "{bundle}"
headers = {{X-Team = "inference"}}
extra-body = {{top_k = 7}}
images = "photos"
"""
FILES = {"vlm-conform.toml": "", "pyproject.toml": "[tool.vlm-conform]"}


@pytest.mark.parametrize(
    ("file", "command", "code"),
    [
        ("vlm-conform.toml", ["replay", "reports"], 1),
        ("pyproject.toml", ["minimize", "images/cat.png", "--budget", "8"], 0),
    ],
)
def test_the_settings_file_reaches_the_server(
    failed, simulator, run_cli, certificate, tmp_path, file, command, code
):
    failed(simulator("mime-trusted"), "transport/png-labelled-jpeg")
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (64, 64)).save(tmp_path / "photos" / "cat.png")
    context, bundle = certificate
    refusal = reply({"error": {"message": "The picture is not welcome"}}, 400)
    script = routes({"/v1/models": {"data": [{"id": "m"}]}}, lambda request: refusal)

    with closing(RawServer(script, context)) as server:
        (tmp_path / file).write_text(FILES[file] + SETTINGS.format(url=server.url, bundle=bundle))
        run = run_cli(*command)

    assert run.code == code, run.out
    assert "not welcome" in run.out
    assert {request.headers.get("x-team") for request in server.requests} == {"inference"}
    posts = [request for request in server.requests if request.method == "POST"]
    assert {request.json.get("top_k") for request in posts} == {7}
