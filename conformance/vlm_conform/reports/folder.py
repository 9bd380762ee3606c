"""The files of a report folder."""

import shutil
import tempfile
from pathlib import Path

from vlm_conform.errors import InputError
from vlm_conform.files.disk import write_atomically
from vlm_conform.results.model import Results
from vlm_conform.results.storage import RESULTS_FILE, save_results

HTML_REPORT = "report.html"
JUNIT_REPORT = "junit.xml"
ARTIFACTS = "artifacts"
# Marks an `artifacts` folder as ours to empty.
_STAMP = ".vlm-conform"


def prepare_folder(folder: Path) -> None:
    """Prove that the folder is writable, and clear out what could pass for this run's reports."""
    artifacts = folder / ARTIFACTS
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        if (artifacts / _STAMP).exists():
            shutil.rmtree(artifacts)
        elif artifacts.exists() and any(artifacts.iterdir()):
            hint = "Move it away, or choose another --report-dir."
            raise InputError(
                "holds files that vlm-conform did not write", place=str(artifacts), hint=hint
            )
        for name in (RESULTS_FILE, HTML_REPORT, JUNIT_REPORT):
            (folder / name).unlink(missing_ok=True)
        artifacts.mkdir(exist_ok=True)
        (artifacts / _STAMP).touch()
    except OSError as cause:
        raise InputError(
            f"the report folder cannot be written ({cause.strerror})", place=str(folder)
        ) from None


def write_reports(results: Results, folder: Path) -> None:
    # Imported late: each worker process loads this module, and only one process writes reports.
    from vlm_conform.reports.github import publish
    from vlm_conform.reports.html.run_page import run_page
    from vlm_conform.reports.junit import junit_xml

    save_results(results, folder / RESULTS_FILE)
    write_atomically(folder / JUNIT_REPORT, junit_xml(results))
    write_atomically(folder / HTML_REPORT, run_page(results))
    publish(results)
