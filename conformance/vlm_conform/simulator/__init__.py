"""A small vision-language-model server with switchable defects.

It answers from the decoded pixels alone, and shares no checking code with `judge`.
"""

from vlm_conform.simulator.defects import DEFECTS
from vlm_conform.simulator.server import Simulator

__all__ = ["DEFECTS", "Simulator"]
