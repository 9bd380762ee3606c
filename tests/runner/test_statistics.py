import random

from vlm_conform.judge.statistics import RUN_FALSE_ALARM_RATE, Tally, is_significant


def test_a_steady_fault_is_proved_in_eight_tries_of_a_standard_run():
    assert is_significant(Tally(8, 8), Tally(0, 8), comparisons=540)
    assert not is_significant(Tally(4, 4), Tally(0, 4), comparisons=540)


def test_a_larger_run_asks_for_more_evidence():
    assert is_significant(Tally(5, 5), Tally(0, 5), comparisons=2)
    assert not is_significant(Tally(5, 5), Tally(0, 5), comparisons=500)


def test_misses_prove_nothing_without_a_better_twin():
    assert not is_significant(Tally(30, 30), Tally(0, 0), comparisons=1)
    assert not is_significant(Tally(30, 30), Tally(30, 30), comparisons=1)
    assert not is_significant(Tally(0, 30), Tally(30, 30), comparisons=1)


def test_looking_after_every_try_keeps_false_alarms_within_the_bound():
    dice = random.Random(1)

    def raises_an_alarm(miss_rate):
        case, twin = Tally(), Tally()
        for _ in range(24):
            case.add(dice.random() > miss_rate)
            twin.add(dice.random() > miss_rate)
            if is_significant(case, twin, comparisons=1):
                return True
        return False

    for miss_rate in (0.2, 0.5, 0.8):
        alarms = sum(raises_an_alarm(miss_rate) for _ in range(500))
        assert alarms <= 500 * RUN_FALSE_ALARM_RATE
