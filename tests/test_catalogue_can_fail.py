"""Every built-in case passes on a healthy server, and fails under a defect of its own kind."""

import pytest

from simulator.proofs import LLAMA_CPP, PROOFS, VLLM
from vlm_conform.catalog.catalogue import load_catalogue
from vlm_conform.catalog.model import CALIBRATION
from vlm_conform.simulator import DEFECTS

CASES = load_catalogue().cases
# A case that fails by waiting need not wait the usual ten seconds.
SHORT_PATIENCE = {"stall": 1.5, "leak": 1.5}


def run_only(conform, url, ids, **settings):
    """`-k` matches parts of ids, so longer ids that hold a wanted one are shut out by name."""
    ids = [CALIBRATION, *ids]
    longer = [other for other in CASES if other not in ids and any(one in other for one in ids)]
    shut_out = [other for other in longer if not any(other in one for one in ids)]
    keyword = f"({' or '.join(ids)})" + "".join(f" and not {other}" for other in shut_out)
    # Loading only their files is most of what keeps a hundred runs short.
    files = sorted({CASES[one].file for one in ids})
    results = conform(url, suite="full", destructive=True, keyword=keyword, cases=files, **settings)
    return {case.id: case for case in results.cases}


def not_passed(cases):
    return {
        case.id: (case.verdict.value, case.reason, [finding.message for finding in case.findings])
        for case in cases
        if case.verdict != "pass"
    }


def test_every_case_for_any_server_passes_on_the_healthy_simulator(simulator, conform):
    results = conform(simulator().url, suite="full", destructive=True, strict=True)

    assert {case.id for case in results.cases} == set(CASES)
    assert not_passed(case for case in results.cases if not CASES[case.id].spec.servers) == {}
    assert results.gate.exit_code == 0


def test_every_case_for_one_family_passes_when_the_simulator_poses_as_it(simulator, conform):
    waiting = {name for name, case in CASES.items() if case.spec.servers}
    for family, pose in (("vllm", VLLM), ("llama.cpp", LLAMA_CPP)):
        ids = sorted(name for name in waiting if family in CASES[name].spec.servers)
        results = run_only(conform, simulator(**pose).url, ids)
        assert not_passed(results[name] for name in ids) == {}
        waiting -= set(ids)

    assert waiting == set()


def test_every_case_has_a_proof():
    unproven = [name for name in CASES if not any(proof.covers(name) for proof in PROOFS)]

    assert unproven == [], "Add a line to tests/simulator/proofs.py: see docs/simulator.md."


def test_every_pattern_of_a_proof_names_a_case():
    patterns = (pattern for proof in PROOFS for pattern in proof.patterns)

    assert [one.pattern for one in patterns if not any(map(one.fullmatch, CASES))] == []


def test_every_defect_that_can_fail_a_case_is_in_a_proof():
    # Garbage from a bare prompt is diagnosed, and fails nothing.
    assert set(DEFECTS) - {proof.defect for proof in PROOFS} == {"bare-prompt-flood"}


@pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.defect)
def test_the_defect_fails_its_cases(proof, simulator, conform):
    ids = [name for name in CASES if proof.covers(name)]
    server = simulator(proof.defect, **proof.options)

    results = run_only(conform, server.url, ids, stall_timeout=SHORT_PATIENCE.get(proof.kind))

    if ids != [CALIBRATION]:
        assert not_passed([results[CALIBRATION]]) == {}, "a defect that breaks all proves nothing"
    missed = {
        case.id: (case.verdict.value, case.reason, case.findings)
        for case in map(results.get, ids)
        if case.verdict != "fail" or proof.kind not in {found.kind for found in case.findings}
    }
    assert missed == {}
