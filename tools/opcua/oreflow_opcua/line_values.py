"""From a line's status to the values that the server shows."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from asyncua import ua

Status = dict[str, Any]

SAME_ROW_S = 0.02  # the ages in a status are not taken at one instant
MISSED_UPDATES = 3  # after which a column is silent, though its line runs

_STATUS_OF_QUALITY = {
    "good": ua.StatusCodes.Good,
    "uncertain": ua.StatusCodes.Uncertain,
}
# Of a good value. A recording's or a simulator's is none of the plant's.
_STATUS_OF_ORIGIN = {
    "live": ua.StatusCodes.Good,
    "late": ua.StatusCodes.UncertainLastUsableValue,
}
_TYPE_OF_KIND = {"number": ua.VariantType.Double, "text": ua.VariantType.String}


@dataclass(frozen=True)
class Value:
    type: ua.VariantType
    value: Any
    help: str
    code: int = ua.StatusCodes.Good
    source_time: datetime | None = None


@dataclass
class _Pace:
    """How often a column is renewed: with every frame, or once a window."""

    age_s: float
    usual_age_s: float | None = None  # the greatest that ended in a renewal


class LineValues:
    """Follows one line from status to status, to notice when it or a column stops."""

    def __init__(self, silence_s: float) -> None:
        self._silence_s = silence_s
        self._samples: int | None = None
        self._advanced_s = -float("inf")
        self._paces: dict[str, _Pace] = {}

    def of(self, status: Status, steady_s: float, wall_s: float) -> dict[str, Value]:
        """By path below the line: a fact's name, or values/COLUMN."""
        silent = self._is_silent(status, steady_s)
        values = _facts(status, silent)
        for column in status["columns"]:
            if column["kind"] not in _TYPE_OF_KIND:
                continue
            stalled = self._has_stalled(column)
            values[f"values/{column['name']}"] = Value(
                _TYPE_OF_KIND[column["kind"]],
                column["value"],
                column["help"],
                _code_of(column, status, silent or stalled),
                _source_time(column, status, wall_s),
            )
        return values

    def _is_silent(self, status: Status, steady_s: float) -> bool:
        # Rows may come a minute apart, from a window, so the count of samples tells too.
        if self._samples is not None and status["samples"] > self._samples:
            self._advanced_s = steady_s
        self._samples = status["samples"]
        if status["age_s"] is not None:
            self._advanced_s = max(self._advanced_s, steady_s - status["age_s"])
        stopped = status["state"] != "running"
        return stopped or steady_s - self._advanced_s > self._silence_s

    def _has_stalled(self, column: Status) -> bool:
        if (age_s := column["age_s"]) is None:
            return False
        pace = self._paces.setdefault(column["name"], _Pace(age_s))
        if age_s < pace.age_s:
            pace.usual_age_s = max(pace.age_s, pace.usual_age_s or 0)
        pace.age_s = age_s
        if pace.usual_age_s is None:
            return False
        return age_s > self._silence_s + MISSED_UPDATES * pace.usual_age_s


def _code_of(column: Status, status: Status, silent: bool) -> int:
    if silent:
        return ua.StatusCodes.BadNoCommunication
    if column["quality"] is None:
        return ua.StatusCodes.BadWaitingForInitialData
    code = _STATUS_OF_QUALITY.get(column["quality"], ua.StatusCodes.BadSensorFailure)
    if column["value"] is None and code != ua.StatusCodes.BadSensorFailure:
        return ua.StatusCodes.BadNoData
    if code == ua.StatusCodes.Good:
        return _STATUS_OF_ORIGIN.get(
            status["origin"], ua.StatusCodes.UncertainSubstituteValue
        )
    return code


def _source_time(column: Status, status: Status, wall_s: float) -> datetime | None:
    if column["age_s"] is None:
        return None
    time_s = wall_s - column["age_s"]
    if status["wall_clock"] and status["time_s"] is not None:
        older_s = column["age_s"] - status["age_s"]
        time_s = status["time_s"] - (older_s if older_s > SAME_ROW_S else 0)
    return datetime.fromtimestamp(round(time_s, 3), UTC)


def state_value(state: str) -> Value:
    return Value(
        ua.VariantType.String,
        state,
        "starting, running, silent, stuck, restarting, ended, failed or unreachable",
    )


def _facts(status: Status, silent: bool) -> dict[str, Value]:
    text, count = ua.VariantType.String, ua.VariantType.UInt32
    alarms = [f"{alarm['name']}: {alarm['message']}" for alarm in status["alarms"]]
    state = "silent" if silent and status["state"] == "running" else status["state"]
    code = ua.StatusCodes.BadNoCommunication if silent else ua.StatusCodes.Good
    return {
        "state": state_value(state),
        "samples": Value(count, status["samples"] % 2**32, "a heartbeat; it wraps"),
        "quality": Value(text, status["quality"] or "", "of the latest row", code),
        "reason": Value(text, status["reason"] or "", "why it is not good", code),
        "origin": Value(
            text, status["origin"] or "", "live, late, replayed or simulated", code
        ),
        "alarm_count": Value(count, len(alarms), "active alarms"),
        "alarms": Value(text, "\n".join(alarms), "active alarms, one to a line"),
    }
