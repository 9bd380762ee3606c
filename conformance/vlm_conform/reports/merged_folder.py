"""The report folder of a merge, with the shards' artifacts carried over."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from vlm_conform.errors import InputError
from vlm_conform.reports.folder import ARTIFACTS, prepare_folder, write_reports
from vlm_conform.results.merge import Shard
from vlm_conform.results.model import Results
from vlm_conform.results.storage import RESULTS_FILE


def write_merged_folder(
    results: Results, folder: Path, shards: Sequence[Shard], origins: Mapping[str, Shard]
) -> None:
    for shard in shards:
        _spare(shard, folder)
    prepare_folder(folder)
    for case in results.cases:
        if case.reproduction and not _carry(case.reproduction.folder, origins[case.id], folder):
            case.notes.append("Its recorded requests were not beside its shard's results.")
    write_reports(results, folder)


def _spare(shard: Shard, folder: Path) -> None:
    file, target = shard.file.resolve(), folder.resolve()
    has_artifacts = any(case.reproduction for case in shard.results.cases)
    if (
        file == target / RESULTS_FILE
        or file.is_relative_to(target / ARTIFACTS)
        or (has_artifacts and shard.file.parent.resolve() == target)
    ):
        raise InputError(
            f"holds shard {shard.index}/{shard.count}, which the merged reports would replace",
            place=str(folder),
            hint=f"Try: --report-dir {folder / 'merged'}",
        )


def _carry(name: str, shard: Shard, folder: Path) -> bool:
    """A shard may come from anywhere, so no name or link in it leads outside `artifacts`."""
    home = shard.file.parent.resolve()
    if "\0" in name:
        return False
    try:
        source = (home / name).resolve()
        if home / ARTIFACTS not in source.parents or not source.is_dir():
            return False
        shutil.copytree(
            source, folder / source.relative_to(home), ignore=_links, dirs_exist_ok=True
        )
    except OSError as cause:
        raise InputError(f"cannot be copied ({cause})", place=str(home / name)) from None
    return True


def _links(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder, name).is_symlink()]
