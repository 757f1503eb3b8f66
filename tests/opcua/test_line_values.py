"""Status codes and times, from made-up statuses."""

import pytest
from asyncua import ua
from oreflow_opcua.line_values import LineValues

NOW_S = 1.8e9


def red(values, steady_s=0, line=None, **column):
    status = {
        "state": "running",
        "samples": 10,
        "time_s": NOW_S,
        "wall_clock": True,
        "age_s": 0,
        "origin": "live",
        "quality": "good",
        "reason": "",
        "alarms": [],
        "columns": [
            {"name": "red", "help": "", "kind": "number"}
            | {"value": 7, "quality": "good", "age_s": 0}
            | column
        ],
    }
    return values.of(status | (line or {}), steady_s, NOW_S + 99)["values/red"]


def name_of(value):
    return ua.StatusCode(value.code).name


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({}, "Good"),
        ({"quality": "uncertain"}, "Uncertain"),
        ({"quality": "bad"}, "BadSensorFailure"),
        ({"value": None}, "BadNoData"),
        ({"value": None, "quality": None, "age_s": None}, "BadWaitingForInitialData"),
        ({"line": {"origin": "late"}}, "UncertainLastUsableValue"),
        ({"line": {"origin": "simulated"}}, "UncertainSubstituteValue"),
        ({"line": {"origin": "replayed"}}, "UncertainSubstituteValue"),
        ({"line": {"age_s": 6}, "age_s": 6}, "BadNoCommunication"),
        ({"line": {"state": "stuck"}}, "BadNoCommunication"),
    ],
)
def test_the_code_follows_the_quality(changes, name):
    assert name_of(red(LineValues(5), **changes)) == name


def test_a_window_keeps_its_time_and_stays_good_while_samples_come():
    values = LineValues(5)
    assert red(values, age_s=30).source_time.timestamp() == NOW_S - 30
    assert name_of(red(values, 29, {"age_s": 59, "samples": 99}, age_s=59)) == "Good"
    assert name_of(red(values, 30, {"age_s": 0, "samples": 100}, age_s=0)) == "Good"
    assert name_of(red(values, 80, {"age_s": 50, "samples": 200}, age_s=50)) == "Good"
    stopped = red(values, 86, {"age_s": 56, "samples": 200}, age_s=56)
    assert name_of(stopped) == "BadNoCommunication"


def test_a_column_that_stops_turns_bad_though_its_line_runs():
    values = LineValues(5)
    for steady_s, age_s in enumerate([0.03, 0.01, 1, 2]):
        assert name_of(red(values, steady_s, age_s=age_s)) == "Good"
    assert name_of(red(values, 9, age_s=7)) == "BadNoCommunication"
