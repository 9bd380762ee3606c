"""`vlm-conform scan`, from the file to the exit code."""

import json
import subprocess
import sys

import pytest

from vlm_conform.cli import main

FLOOD = "!" * 30
RECORDS = [{"text": "Un café."}, {"text": FLOOD}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
COMMAND = [sys.executable, "-m", "vlm_conform", "scan"]


@pytest.fixture
def scan(tmp_path, monkeypatch, capsys):
    def run(content, *options, name="log.jsonl"):
        monkeypatch.chdir(tmp_path)
        if content is not None:
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name).write_bytes(data)
        monkeypatch.setattr(sys, "argv", ["vlm-conform", "scan", name, *options])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def findings(output):
    return [json.loads(line)["findings"] for line in output.splitlines()]


def completion(*messages, finish="stop"):
    return {"choices": [{"message": message, "finish_reason": finish} for message in messages]}


def test_one_line_for_each_record(scan):
    code, output, _ = scan(LINES, "--json")
    flood = {"kind": "garbage", "pattern": "flood", "message": '"!" repeats 30 times'}
    assert code == 1
    assert findings(output) == [[], [flood | {"start": 0, "end": 30, "field": "text"}]]


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("utf-16-be"),
        LINES.replace("\n", "\r\n"),
        "\n" + LINES.replace("\n", "\n \n"),
        LINES.rstrip(),
        LINES.replace("\n", "\n\ufeff"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("name", ["log.jsonl", "log"])
def test_files_are_read_as_people_save_them(scan, content, name):
    _, output, _ = scan(content, "--json", name=name)
    assert list(map(len, findings(output))) == [0, 1]


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ({"text": "<image> A barn.", "prompt": "Describe <image>"}, []),
        ({"text": ""}, ["text"]),
        ({"choices": []}, ["choices"]),
        ({"choices": [{"text": FLOOD}]}, ["choices[0].text"]),
        (completion({"content": "Red"}, {"content": FLOOD}), ["choices[1].message.content"]),
        (completion({"content": None}), ["choices[0].message.content"]),
        (completion({"content": [{"type": "text", "text": "Red"}]}), []),
        (completion({"content": None, "reasoning_content": "Let me see"}, finish="length"), []),
        (completion({"content": "Red", "reasoning": FLOOD}), ["choices[0].message.reasoning"]),
        (completion({"content": None, "tool_calls": [{"function": {"arguments": "{}"}}]}), []),
        (
            completion({"tool_calls": [{"function": {"arguments": FLOOD}}]}),
            ["choices[0].message.tool_calls[0].function.arguments"],
        ),
        (
            {"message": "out of memory", "partial_response": completion({"content": FLOOD})},
            ["partial_response.choices[0].message.content"],
        ),
        ({"error": {"message": "overloaded"}}, []),
    ],
)
def test_every_part_of_a_record_is_scanned(scan, record, fields):
    code, output, _ = scan(json.dumps(record), "--json")
    assert [finding["field"] for finding in findings(output)[0]] == fields
    assert code == bool(fields)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "log.jsonl: cannot be read"),
        ("\n", "log.jsonl: holds no records"),
        (LINES + '\n{"text": "cut', "log.jsonl:4: is not valid JSON"),
        (LINES + '{"answer": "Red"}', "log.jsonl:3: the record has neither 'text' nor 'choices'"),
        ('{"text": 7}', "log.jsonl:1: text must be a string"),
        ('{"choices": [7]}', "log.jsonl:1: choices[0] must be an object"),
        ('[\n{"text": "a"},\n7\n]', "log.jsonl:3: the record must be an object"),
        ('[\n{"text": "a"}', "ends before its array is closed"),
        ('{"a":' * 100_000, "log.jsonl:1: is nested too deeply"),
        (LINES.encode() + b'{"text": "caf\xe9"}\n', "log.jsonl:3: is not UTF-8"),
    ],
    ids=range(10),
)
def test_bad_input_is_named_with_its_place(scan, content, complaint):
    code, _, errors = scan(content, "--json")
    assert code == 2
    assert complaint in errors


def test_a_plain_text_is_one_answer(scan):
    code, output, _ = scan(f"[Note] A barn.\n{FLOOD}", name="answer.txt")
    assert code == 1
    assert output == (
        'answer.txt: flood in text[15:45]: "!" repeats 30 times\n1 record scanned, 1 with garbage\n'
    )


def test_an_answer_in_json_can_be_scanned_as_text(scan):
    assert scan('{"word": "TIGER"}', "--format", "TEXT")[0] == 0


def test_garbage_cannot_act_on_the_terminal(scan):
    _, output, _ = scan(json.dumps({"text": "\x1b[2J" * 30}))
    assert r"\x1b" in output
    assert "\x1b" not in output


def test_a_stream_is_answered_as_it_arrives_and_may_be_closed():
    pipe = subprocess.PIPE
    with subprocess.Popen([*COMMAND, "-", "--json"], stdin=pipe, stdout=pipe, stderr=pipe) as child:
        child.stdin.write(b'{"text": "Red"}\n')
        child.stdin.flush()
        assert json.loads(child.stdout.readline()) == {"findings": []}
        child.stdout.close()
        child.stdin.write(b'{"text": "Blue"}\n')
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
