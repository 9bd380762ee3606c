"""The media server offers this run's images, and nothing else."""

import socket
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from vlm_conform.catalog.images import ImageSpec, UrlSpec
from vlm_conform.errors import InputError
from vlm_conform.media.shelf import MediaServer, Shelf
from vlm_conform.media.studio import Studio


def card(key="key", **url):
    return Studio({"a": ImageSpec(card="number", url=UrlSpec(**url))}, key, Path()).asset("a")


@pytest.fixture
def shelf(tmp_path):
    with closing(MediaServer(tmp_path / "media", "127.0.0.1", None)) as server:
        yield Shelf(tmp_path / "media", server.url)


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as client:
        yield client


@pytest.mark.parametrize("redirect", [False, True])
@pytest.mark.parametrize("path", ["image.png", "a%20b/c%2Fd.png?sig=x%3D", "moved"])
def test_an_image_is_served_and_its_fetch_is_noted(shelf, client, path, redirect):
    url = shelf.offer(asset := card(path=path, redirect=redirect), "case")
    assert not shelf.was_fetched(url)
    reply = client.get(url)
    assert (reply.content, reply.headers["content-type"]) == (asset.data, "image/png")
    assert len(reply.history) == redirect
    assert shelf.was_fetched(url)


def test_a_url_behaves_as_its_case_says(shelf, client):
    assert client.get(shelf.offer(card(status=404), "gone")).status_code == 404
    assert "content-type" not in client.get(shelf.offer(card(content_type=""), "bare")).headers
    encoded = shelf.offer(card(path="a%2Fb.png"), "signed")
    assert client.get(encoded.replace("%2F", "/")).status_code == 403


def test_new_bytes_replace_the_old_only_within_a_case(shelf, client):
    url, other = shelf.offer(card("old"), "case"), shelf.offer(card("old"), "other")
    assert shelf.offer(card("new"), "case") == url
    assert (client.get(url).content, client.get(other).content) == (
        card("new").data,
        card("old").data,
    )


def test_nothing_else_is_served(shelf, client, tmp_path):
    (tmp_path / "private").write_text("private")
    root, token, _ = shelf.offer(card(), "case").rsplit("/", 2)
    paths = ["", token, f"{token}.fetched", f"{token}/other.png", f"{'0' * 24}/image.png"]
    for path in [*paths, "%2e%2e/private", f"{token}/%2e%2e/%2e%2e/private"]:
        reply = client.get(f"{root}/{path}")
        assert (reply.status_code in (403, 404), reply.content) == (True, b""), path


@pytest.mark.parametrize(
    ("bind", "public", "expected"),
    [
        ("127.0.0.1:PORT", None, "http://127.0.0.1:PORT"),
        ("127.0.0.1", "http://localhost:PORT", "http://localhost:PORT"),
        ("127.0.0.1:PORT", "http://localhost:{port}/prefix", "http://localhost:PORT/prefix"),
    ],
)
def test_a_port_is_named_once(tmp_path, client, bind, public, expected):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    public = public and public.replace("PORT", port)
    with closing(MediaServer(tmp_path, bind.replace("PORT", port), public)) as server:
        assert server.url == expected.replace("PORT", port)
        assert client.get(Shelf(tmp_path, server.url).offer(card(), "case")).is_success


def test_a_public_url_without_a_port_gets_the_one_chosen(tmp_path, client):
    with closing(MediaServer(tmp_path, "127.0.0.1", "http://localhost")) as server:
        assert httpx.URL(server.url).port
        assert client.get(Shelf(tmp_path, server.url).offer(card(), "case")).is_success


@pytest.mark.parametrize("bind", ["127.0.0.1:port", "127.0.0.1:99999", "http://127.0.0.1"])
def test_a_bad_address_is_refused(tmp_path, bind):
    with pytest.raises(InputError, match="--media-bind"):
        MediaServer(tmp_path, bind, None)
