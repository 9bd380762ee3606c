"""A wrong case file is refused with its line, and a way to mend it."""

import pytest

from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.catalog.loader import load_cases
from vlm_conform.errors import InputError

CARD = "images: {a: {card: auto}, b: {card: auto}}\n"
READ = "steps: [{read: a}]"


def with_image(keys):
    return f"images:\n  a: {{{keys}}}\n{READ}"


# The text follows the line `id: x/y`.
MISTAKES = [
    ("step: [{user: hi}]", 2, "Did you mean 'steps'?"),
    ("title: Nothing", 1, "missing key 'steps'"),
    ("level: requierd\nsteps: [{user: hi}]", 2, "Did you mean 'required'?"),
    ("steps:\n- user: hi\n- user: hi\n  expect:\n    contain: x", 6, "Did you mean 'contains'?"),
    ("steps:\n  user: hi\n  stream: maybe", 4, "must be true or false"),
    ("steps:\n- user: hi\n  repeat: 010", 4, "must be a whole number"),
    ("title: {Note: this}\nsteps: [{user: hi}]", 2, "Quote text"),
    ("title: a: b\nsteps: [{user: hi}]", 2, "not valid YAML"),
    ("steps:\n\t- user: hi", 3, "Indent with spaces"),
    ("title: ééééééééé\nwhy: \x07\nsteps: [{user: hi}]", 3, "not valid YAML"),
    ("steps: [{user: hi}]\nsteps: [{user: ho}]", 3, "appears twice"),
    ("steps: [{user: hi}]\nSteps: [{user: ho}]", 3, "appears twice"),
    ("vary: {n: [1]}\nVary: {n: [2]}\nsteps: [{user: '${n}'}]", 3, "appears twice"),
    ("steps: !!python/name:os.getcwd x", 2, "is not allowed"),
    ("steps: &loop [*loop]", 2, "no finished anchor"),
    (with_image("card: auto, format: jpg"), 3, "Did you mean 'jpeg'?"),
    (with_image("card: auto, size: 640*480"), 3, "WIDTHxHEIGHT"),
    (with_image("card: auto, format: jpeg, mode: alpha"), 3, "cannot store the mode"),
    (with_image("card: auto, progressive: true"), 3, "does not apply to png"),
    (with_image("card: auto, format: webp, size: 20000x9"), 3, "cannot store a side"),
    (with_image("card: colour, mode: grey"), 3, "loses the colour"),
    (with_image("card: auto, disguise: shape"), 3, "not square"),
    (with_image("file: cases.yaml"), 3, "Did you mean 'case.yaml'?"),
    (with_image("card: blank"), 4, "no card to read"),
    ("images: {logo: {card: auto}}\nsteps:\n- read: lgo", 4, "Did you mean 'logo'?"),
    (CARD + "steps:\n- user: [{image: a}]\n  expect: {reads: b}", 5, "does not send it"),
    (CARD + "steps:\n- read: a\n- {follows: true, user: x, expect: {reads: b}}", 5, "not send"),
    (CARD + "steps:\n- read: a\n- {follows: on, fresh: on, user: x, expect: {reads: a}}", 5, "not"),
    (CARD + "steps:\n- read: a\n  stop_at: 1", 5, "does not come before"),
    (CARD + "steps:\n- read: a\n  options: {stream: true}", 5, "belongs beside"),
    (CARD + "steps:\n- read: a\n  abandon_after: 2", 5, "needs 'stream: true'"),
    (
        "images: {a: {card: auto, url: {}}, b: {card: auto, url: {}}}\n"
        "steps: [{user: [{image: a}, {image: b}]}]",
        2,
        "under the same URL",
    ),
    ("vary: {word: [a]}\nsteps:\n- user: ${wrod}", 4, "Did you mean 'word'?"),
    ("steps:\n- user: ${word}", 3, "write $${word}"),
    (f"vary:\n  format: [png, webp]\ntitle: ${{format}}\n{CARD}{READ}", 3, "changes nothing"),
    ("vary: {word: [A, a]}\nsteps: [{user: '${word}'}]", 2, "no distinct names"),
    ("vary: {n: [1]}\ntwin: {n: 2}\nsteps: [{user: hi, repeat: '${n}'}]", 1, "as many requests"),
]


@pytest.mark.parametrize(("text", "line", "help"), MISTAKES, ids=[one[2] for one in MISTAKES])
def test_a_mistake_is_located(load, tmp_path, text, line, help):
    with pytest.raises(InputError) as refusal:
        load(f"id: x/y\n{text}")
    assert help in str(refusal.value)
    assert refusal.value.place == f"{tmp_path / 'case.yaml'}:{line}"


def numbers(count):
    return str(list(range(count)))


EXCESSES = {
    "bytes": "# " + "x" * 2**22,
    "depth": "why: " + "[" * 70 + "]" * 70,
    "aliases": "l0: &l0 [x]\n"
    + "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(12)),
    "aliased text": f"why: &w {'x' * 10**6}\nsources: [{'*w, ' * 10_000}]",
    "variables": f"vary: {{t: {{long: {'x' * 10**6}}}}}\nsteps: [{{user: '{'${t}' * 10_000}'}}]",
    "variations": f"vary: {{a: {numbers(100)}, b: {numbers(100)}}}",
    "requests": f"steps: [{'{user: hi, repeat: 1000}, ' * 6}]",
    "all requests": f"vary: {{n: {numbers(200)}}}\nsteps: [{{user: '${{n}}', repeat: 1000}}]",
    "burst": "steps: [{together: [{user: hi, repeat: 300}]}]",
    "pixels": with_image("card: auto, size: 20000x20000"),
    "frames": with_image("card: auto, size: 3000x3000, format: gif, frames: 100"),
    "tensor": "steps: [{user: [{embeds: {shape: [8192, 8192]}}]}]",
}


@pytest.mark.parametrize("name", EXCESSES)
def test_an_excess_names_its_limit(load, name):
    with pytest.raises(InputError, match="the limit of"):
        load(f"id: x/y\n{EXCESSES[name]}")


@pytest.mark.parametrize(
    ("heads", "problem"),
    [
        (["id: x/a", "id: x/a"], "already used at"),
        (["id: x/a", "id: x/b, aliases: x/a"], "already used at"),
        (["id: x/a, needs: format/wepb"], "Did you mean 'format/webp'"),
        (["id: x/a, needs: x/b", "id: x/b, needs: x/a"], "in a circle"),
        (["id: x/a, needs: x/b", "id: x/b, risky: true"], "runs later"),
        (["id: x/0", *(f"id: x/{n + 1}, needs: x/{n}" for n in range(100))], "limit of 100"),
    ],
)
def test_cases_that_do_not_fit_together(load, tmp_path, heads, problem):
    load("".join(f"- {{{head}, steps: [{{user: hi}}]}}\n" for head in heads))
    with pytest.raises(InputError, match=problem):
        load_catalogue([str(tmp_path)])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "holds no case"),
        (b"[]", "holds no case"),
        (b"id: \xe9", "not UTF-8"),
        (b"a", "mapping"),
    ],
)
def test_files_that_hold_no_case(tmp_path, content, problem):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(InputError, match=problem):
        load_cases([tmp_path])


def test_paths_that_lead_to_no_case(tmp_path):
    (tmp_path / "cases").mkdir()
    (tmp_path / "cases/.hidden.yaml").touch()
    with pytest.raises(InputError, match="Did you mean 'cases'"):
        load_cases([tmp_path / "case"])
    with pytest.raises(InputError, match=r"holds no \.yaml"):
        load_cases([tmp_path / "cases"])


def test_the_command_exits_2_before_any_request(simulator, run_cli, tmp_path):
    server = simulator()
    (tmp_path / "mine.yaml").write_text("id: x/y\nsteps:\n  - usr: hi\n")
    run = run_cli("--endpoint", server.url, "--cases", "mine.yaml")
    assert (run.code, server.requests) == (2, 0)
    assert run.out == "error: mine.yaml:3: unknown key 'usr'\nDid you mean 'user'?\n"
