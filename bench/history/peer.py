"""Exports and reports with pandas, from an ordinary SQLite table of the same rows.

Usage: peer.py rows|means|report DATABASE OUTPUT, or peer.py same TABLE TABLE.
"""

import io
import sqlite3
import sys

import pandas as pd

NOT_MEASURED = {"time_ms", "frame", "source", "quality", "reason", "class", "origin"}


def numbers_in(database: sqlite3.Connection) -> list[str]:
    names = (row[1] for row in database.execute("PRAGMA table_info(samples)"))
    return [name for name in names if name not in NOT_MEASURED]


def mean_of(name: str) -> str:
    if not name.endswith("_deg"):
        return f"avg({name})"
    return f"degrees(atan2(sum(sin(radians({name}))), sum(cos(radians({name})))))"


def grouped(database: sqlite3.Connection, step_ms: int, parts: str) -> pd.DataFrame:
    """Several times faster than reading every row for resample()."""
    return pd.read_sql(
        f"SELECT time_ms / {step_ms} * {step_ms} AS time_ms, {parts}, max(class) AS class, "
        "count(*) AS samples FROM samples WHERE quality != 'bad' GROUP BY 1",
        database,
    )


def write(rows: pd.DataFrame, path: str) -> None:
    rows.insert(0, "time", pd.to_datetime(rows.pop("time_ms"), unit="ms"))
    if path.endswith(".xlsx"):
        rows.to_excel(path, index=False, engine="xlsxwriter")
    else:
        rows.to_csv(path, index=False)


def report(database: sqlite3.Connection, path: str) -> None:
    """Six charts and a table: oreflow's has a sparkline for every number too."""
    from matplotlib.figure import Figure

    names = numbers_in(database)
    parts = (
        f"{mean_of(name)} AS {name}, min({name}) AS least_{name}, max({name}) AS most_{name}"
        for name in names
    )
    steps = grouped(database, 180_000, ", ".join(parts))
    times = pd.to_datetime(steps["time_ms"], unit="ms")
    figure = Figure(figsize=(9, 6))
    for name, axes in zip(names, figure.subplots(3, 2).flat):
        axes.plot(times, steps[[name, f"least_{name}", f"most_{name}"]])
        axes.set_title(name)
    picture = io.StringIO()
    figure.savefig(picture, format="svg")
    table = pd.DataFrame(
        {
            "mean": [
                steps[n] @ steps["samples"] / steps["samples"].sum() for n in names
            ],
            "least": [steps[f"least_{name}"].min() for name in names],
            "most": [steps[f"most_{name}"].max() for name in names],
        },
        index=names,
    )
    states = steps.groupby("class")[["samples"]].sum()
    with open(path, "w") as page:
        page.write(states.to_html() + picture.getvalue() + table.to_html())


def check_same(ours: str, theirs: str) -> None:
    left, right = pd.read_csv(ours), pd.read_csv(theirs)
    columns = right.select_dtypes("number").columns
    pd.testing.assert_frame_equal(
        left[columns], right[columns], check_dtype=False, rtol=1e-8
    )


def main(job: str, source: str, output: str) -> None:
    if job == "same":
        return check_same(source, output)
    database = sqlite3.connect(source)
    if job == "rows":
        write(pd.read_sql("SELECT * FROM samples", database), output)
    elif job == "means":
        means = (f"{mean_of(name)} AS {name}" for name in numbers_in(database))
        write(grouped(database, 60_000, ", ".join(means)), output)
    else:
        report(database, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
