"""Words an exception that we did not expect, so that it is never taken for the server's fault."""

import os
import traceback
from pathlib import Path

DEBUG_VARIABLE = "VLM_CONFORM_DEBUG"


def describe_own_fault(error: BaseException) -> str:
    """The exception's own message may quote a key, so it is shown only on request."""
    if os.environ.get(DEBUG_VARIABLE):
        return "a defect in vlm-conform itself:\n" + "".join(traceback.format_exception(error))
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    name = f"{type(error).__name__}{place}"
    if isinstance(error, OSError) and error.strerror:
        return f"vlm-conform itself failed: {error.strerror} ({name})"
    return f"a defect in vlm-conform itself: {name} (set {DEBUG_VARIABLE}=1 for the traceback)"
