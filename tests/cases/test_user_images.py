"""`--images DIR`, and a case's own files."""

import hashlib
import io
import os
import sys

import pytest
from PIL import ExifTags, Image

from vlm_conform.catalog.user_images import image_cases
from vlm_conform.errors import InputError
from vlm_conform.vocabulary import Verdict


def picture(stored_as="png", size=(64, 64), **options):
    buffer = io.BytesIO()
    Image.radial_gradient("L").resize(size).convert("RGB").save(buffer, stored_as, **options)
    return buffer.getvalue()


@pytest.fixture
def folder_of(tmp_path):
    def write(files):
        for name, data in files.items():
            (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return tmp_path / "photos"

    return write


def test_odd_names_get_distinct_plain_ids(folder_of):
    names = ["a b.png", "a-b.png", "图.png", "猫.png", "sub/IMG [1].JPG", "x::y\n.png", "${v}.png"]
    skipped = [".hidden.png", ".cache/small.png", "notes.txt"]
    cases = image_cases(folder_of(dict.fromkeys(names + skipped, picture())))
    assert sorted(case.spec.images["a"].file for case in cases) == sorted(names)
    ids = {case.id for case in cases}
    assert len(ids) == len(names)
    assert "images/sub-img-1-.jpg" in ids
    assert all(name.isascii() and name.isprintable() and ":" not in name for name in ids)


@pytest.mark.parametrize(
    ("data", "outcome"),
    [
        (picture("jpeg"), "answer"),
        (picture("jpeg") + b"a phone's trailer", "answer"),
        (picture("webp"), "answer"),
        (picture("tiff"), "answer-if-supported"),
        (picture("jpeg")[:-200], "either"),
        (picture("png")[:-200], "either"),
        (b"", "either"),
    ],
    ids=["jpeg", "trailer", "webp", "tiff", "cut jpeg", "cut png", "empty"],
)
def test_what_is_expected_follows_the_bytes(folder_of, data, outcome):
    (case,) = image_cases(folder_of({"picture.png": data}))
    assert case.script.steps[0].expect.outcome == outcome


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_refused(folder_of):
    with pytest.raises(InputError, match="not UTF-8"):
        image_cases(folder_of({os.fsdecode(b"caf\xe9.png"): picture()}))


def test_a_folder_without_images_is_refused(folder_of):
    with pytest.raises(InputError, match="holds no image"):
        image_cases(folder_of({"notes.txt": b""}))


def test_failing_images_are_named_with_what_they_share(folder_of, simulator, conform):
    files = {"wide.png": picture(size=(200, 100)), "wider.jpg": picture("jpeg", (300, 100))}
    folder = folder_of({**files, "square.png": picture(), "broken.png": picture()[:-200]})
    results = conform(simulator("unk-flood").url, images=str(folder), keyword="images/")
    failed = [case.id for case in results.cases if case.verdict is Verdict.FAIL]
    assert failed == ["images/wide.png", "images/wider.jpg"]
    assert results.count(Verdict.PASS) == 2
    assert results.notes[0].startswith("2 of your 4 images failed: wide.png, wider.jpg.")
    assert "shape landscape" in results.notes[0]
    assert "format" not in results.notes[0]
    images = [image for case in results.cases for sent in case.exchanges for image in sent.images]
    assert {(image.own, image.thumbnail) for image in images if "." in image.name} == {(True, None)}


def test_a_file_is_sent_as_it_is_and_shown_on_request(folder_of, simulator, conform):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = picture("jpeg", exif=exif)
    case = b"id: x/y\nimages: {a: {file: sub/turned.png}}\nsteps: [{user: [{image: a}, Describe]}]"
    folder = folder_of({"sub/turned.png": data, "case.yaml": case})
    (result,) = conform(simulator().url, cases=[folder], show_images=True).cases
    (image,) = result.exchanges[0].images
    assert (result.verdict, image.sha256) == (Verdict.PASS, hashlib.sha256(data).hexdigest())
    assert (image.mime, image.mode) == ("image/jpeg", "RGB with EXIF rotation")
    assert image.thumbnail.startswith("data:image/jpeg;base64,/9j/")
