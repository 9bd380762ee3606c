"""Is a case missed significantly more often than its twin?

The test is a likelihood ratio: a fixed mixture of "the server is at fault" against the best
possible "the model is equally weak on both". If the model alone is to blame, the chance that
this ratio ever reaches R is at most 1/R, however often we look and whenever we stop.
"""

import math
from dataclasses import dataclass

# The chance that a healthy server gets any false misread in a whole run. Lapses add half as much.
RUN_FALSE_ALARM_RATE = 0.02
# Miss rate in the case, miss rate in the twin, and weight. Most faults strike every time.
_FAULTS = (
    (0.99, 0.01, 0.5),
    (0.99, 0.2, 0.2),
    (0.6, 0.02, 0.1),
    (0.7, 0.2, 0.1),
    (0.3, 0.005, 0.06),
    (0.14, 0.003, 0.04),
)


@dataclass
class Tally:
    misses: int = 0
    tries: int = 0

    @property
    def hits(self) -> int:
        return self.tries - self.misses

    @property
    def miss_rate(self) -> float:
        return self.misses / self.tries if self.tries else 0.0

    def add(self, hit: bool) -> None:
        self.tries += 1
        self.misses += not hit


def is_significant(case: Tally, twin: Tally, comparisons: int) -> bool:
    """`comparisons` counts everything in the run that could raise such an alarm."""
    if not twin.tries or case.miss_rate <= twin.miss_rate:
        return False
    pooled = (case.misses + twin.misses) / (case.tries + twin.tries)
    null = _log_likelihood(case, pooled) + _log_likelihood(twin, pooled)
    ratio = sum(
        weight
        * math.exp(min(700, _log_likelihood(case, in_case) + _log_likelihood(twin, in_twin) - null))
        for in_case, in_twin, weight in _FAULTS
    )
    return ratio >= comparisons / RUN_FALSE_ALARM_RATE


def _log_likelihood(tally: Tally, miss_rate: float) -> float:
    return tally.misses * math.log(miss_rate) + tally.hits * math.log(1 - miss_rate)
