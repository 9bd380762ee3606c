"""Errors that end a command with a message and an exit code, never a traceback.

ConformError
├── InputError       exit 2: bad arguments, or a bad case, baseline, settings or results file
└── UnjudgedError    exit 3: nothing could be judged
"""

from vlm_conform.vocabulary import ExitCode


class ConformError(Exception):
    exit_code: ExitCode

    def __init__(self, problem: str, *, place: str = "", hint: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.place = place
        self.hint = hint

    def __str__(self) -> str:
        message = f"{self.place}: {self.problem}" if self.place else self.problem
        return f"{message}\n{self.hint}" if self.hint else message


class InputError(ConformError):
    exit_code = ExitCode.BAD_INPUT


class UnjudgedError(ConformError):
    exit_code = ExitCode.UNJUDGED
