"""What a failed case leaves behind, and whether its curl command works."""

import base64
import json
import re

from vlm_conform.judge.assessment import Finding
from vlm_conform.reports.bug_report import bug_report
from vlm_conform.reports.curl import Target, write_script
from vlm_conform.results.recording import load_recording
from vlm_conform.settings import Settings
from vlm_conform.transport.endpoint import parse_endpoint
from vlm_conform.vocabulary import Kind

MISLABELLED = "transport/png-labelled-jpeg"


def test_curl_reproduces_the_failure_with_the_key_from_the_environment(simulator, failed, shell):
    key = "sk-it's $HOME-0123456789"
    case = failed(simulator("mime-trusted", api_key=key), MISLABELLED, api_key=key)

    output = shell(case.reproduction.curl, VLM_CONFORM_API_KEY=key)

    assert "HTTP 400" in output
    assert "the bytes are not image/jpeg" in output
    assert "HTTP 401" in shell(case.reproduction.curl)


def test_only_failures_keep_their_request_and_image(simulator, conform, tmp_path):
    keyword = f"{MISLABELLED} or bad-input/empty"
    results = conform(simulator("mime-trusted").url, keyword=keyword, destructive=True)

    (folder,) = (tmp_path / "reports" / "artifacts").glob("*/")
    (case,) = (case for case in results.cases if case.reproduction)
    image = base64.b64encode((folder / "image-1.png").read_bytes()).decode()
    sent = json.loads((folder / "request-1.json").read_text())["messages"][0]["content"][0]
    assert (case.id, tmp_path / "reports" / case.reproduction.folder) == (MISLABELLED, folder)
    assert sent["image_url"]["url"] == f"data:image/jpeg;base64,{image}"
    assert (folder / "bug-report.md").read_text() == case.reproduction.bug_report


def test_curl_sends_a_whole_sequence_to_a_fresh_server(simulator, failed, shell):
    old, fresh = simulator("stale-cache"), simulator("stale-cache")
    case = failed(old, "cache/same-prompt-new-image")

    output = shell(case.reproduction.curl.replace(old.url, fresh.url))

    answers = re.findall(r'"content": ?"[^"]*?(\d{8})', output)
    assert len(answers) > 1
    assert len(set(answers)) == 1


def test_curl_sends_a_round_at_once(simulator, failed, shell):
    server = simulator("cross-talk", latency=0.2)
    case = failed(server, "concurrency/equal-sizes")

    answers = re.findall(r'"content": ?"[^"]*?(\d{8})', shell(case.reproduction.curl))

    assert len(set(answers)) < len(answers)


def test_curl_serves_the_images_of_a_url_case(simulator, failed, shell):
    old, healthy = simulator("url-cached"), simulator()
    case = failed(old, "cache/changed-bytes-behind-url")
    shown = [one.images[0].shows for one in case.exchanges if one.role == "case"]

    output = shell(case.reproduction.curl.replace(old.url, healthy.url))

    assert re.findall(r'"content": ?"[^"]*?(\d{8})', output) == shown[:2]


def test_no_file_holds_a_secret_or_a_path_of_this_machine(simulator, failed, shell, tmp_path):
    server = simulator("mime-trusted")
    url = server.url.replace("://", "://me:url-password-1@") + "?token=query-secret-2"
    case = failed(
        server,
        MISLABELLED,
        url=url,
        header=(("X-Tenant-Key", "header-secret-3"), ("X-Team", "a'b c"), ("X-Key", "q.z")),
        extra_body={"metadata": {"api_key": "body-secret-4"}, "top_k": 1},
    )

    folder = tmp_path / "reports" / case.reproduction.folder
    everything = b"".join(file.read_bytes() for file in folder.iterdir())
    assert not re.search(rb"url-password|query-secret|header-secret|body-secret|q\.z", everything)
    assert str(tmp_path).encode() not in everything
    assert json.loads((folder / "request-1.json").read_text())["top_k"] == 1
    assert "HTTP 400" in shell(
        case.reproduction.curl,
        VLM_CONFORM_URL_CREDENTIALS="me:url-password-1",
        VLM_CONFORM_URL_QUERY="token=query-secret-2",
        VLM_CONFORM_HEADER_X_TENANT_KEY="header-secret-3",
    )


def test_a_secret_in_the_path_of_the_endpoint_comes_from_the_environment(
    simulator, failed, shell, tmp_path
):
    server = simulator("mime-trusted")
    folder = tmp_path / "reports" / failed(server, MISLABELLED).reproduction.folder
    settings = Settings(endpoint="http://127.0.0.1:9/k3y4ndm0r3k3y4ndm0r3k3y/v1")
    target = Target(parse_endpoint(settings.endpoint), settings, "", settings.redactor({}))

    write_script(load_recording(folder), target, folder)

    command = (folder / "curl.sh").read_text()
    assert "k3y" not in command
    assert "HTTP 400" in shell(command, VLM_CONFORM_URL_ROOT=server.url)


def test_server_text_stays_inside_its_fence(simulator, conform):
    results = conform(simulator("mime-trusted").url, keyword=MISLABELLED)
    (case,) = results.cases
    hostile = "```\n# ESCAPED\n`````\r<img src=x> ESCAPED\x1b[2J"
    case.findings, case.log = [Finding(Kind.GARBAGE, hostile, (hostile,))], [hostile]
    case.exchanges[0].error = results.server.model = hostile

    report = bug_report(results, case, "artifacts/case", "curl")

    outside = re.sub(r"(?ms)^(`{3,})\w+\n.*?^ {0,3}\1`* *$", "", report)
    assert "ESCAPED" in report
    assert "ESCAPED" not in outside
    assert not re.search("[\r\x1b]", report)
