"""The pytest plugin. It adds the `--vlm-*` options, and does nothing more unless one is given."""

import pytest

from vlm_conform.errors import ConformError
from vlm_conform.options import OPTIONS
from vlm_conform.text import log_safe

# pytest and pytest-xdist bring -k and -n. The prefix keeps the rest apart from a project's own.
_OPTIONS = [option for option in OPTIONS if option.short is None]
WORKER_INPUT = "vlm_conform"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("vlm-conform", "conformance of a vision-language-model server")
    for option in _OPTIONS:
        action = "append" if option.repeats else "store" if option.metavar else "store_true"
        shown = {"metavar": option.metavar} if option.metavar else {}
        flag = f"--vlm-{option.flag[2:]}"
        group.addoption(
            flag, action=action, dest=f"vlm_{option.name}", default=None, help=option.help, **shown
        )


def pytest_configure(config: pytest.Config) -> None:
    if handover := getattr(config, "workerinput", {}).get(WORKER_INPUT):
        from vlm_conform.plugin.collection import Collection

        config.pluginmanager.register(Collection.in_worker(handover))
        return
    flags = {option.name: config.getoption(f"vlm_{option.name}") for option in _OPTIONS}
    if all(value is None for value in flags.values()) or config.getoption("help"):
        return
    from vlm_conform.plugin.hosted import take_over

    try:
        take_over(config, flags)
    except ConformError as error:
        pytest.exit(log_safe(str(error)), error.exit_code)
