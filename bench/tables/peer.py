"""Makes the tables that bench/tables/run times, and does the same jobs with pandas."""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd


def features(rows: int, columns: int) -> pd.DataFrame:
    """Half are measurements with all their digits and half are counts; the last is a class."""
    random = np.random.default_rng(rows + columns)
    data: dict[str, object] = {}
    for column in range(columns - 1):
        scale = 10.0 ** (column % 7 - 3)
        data[f"f{column}"] = (
            random.integers(0, 40, rows)
            if column % 2
            else random.lognormal(0, 1, rows) * scale
        )
    data["state"] = random.choice(["normal", "overdosed", "underdosed"], rows)
    return pd.DataFrame(data)


def historian(rows: int) -> pd.DataFrame:
    """A time, a name that differs in every row, a state and five readings."""
    random = np.random.default_rng(rows)
    data: dict[str, object] = {
        "date": pd.date_range("2026-01-01", periods=rows, freq="5s"),
        "sample": [f"S-{row}" for row in range(rows)],
        "state": random.choice(["normal", "low air"], rows),
    }
    for decimals, name in enumerate(["flow", "level", "ash", "air", "ph"]):
        data[name] = random.uniform(0, 200, rows).round(decimals + 1)
    return pd.DataFrame(data)


def read(path: Path) -> pd.DataFrame:
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="openpyxl")
    return pd.read_csv(
        path, parse_dates=["date"] if path.name.startswith("log") else None
    )


def write(table: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False, engine="openpyxl")
    else:
        table.to_csv(path, index=False)


def make_oversized(folder: Path) -> None:
    """A small workbook, with one part replaced."""
    write(features(2, 2), folder / "small.xlsx")
    sheet = "xl/worksheets/sheet1.xml"
    noise = np.random.default_rng(0).bytes(
        2 << 20
    )  # so that the ratio is within its limit
    one_text = "<row><c t='s'><v>0</v></c></row>"
    cases: dict[str, dict[str, str | bytes]] = {
        "zip-bomb": {sheet: " " * (200 << 20)},
        "cell-at-XFD1048576": {
            sheet: "<a><row r='1048576'><c r='XFD1048576'><v>1</v></c></row></a>"
        },
        "rows-out-to-XFD": {
            sheet: "<a>" + "<row><c r='XFD1'><v>1</v></c></row>" * 5000 + "</a>"
        },
        "many-shared-strings": {
            "xl/sharedStrings.xml": "<a>" + "<si/>" * (30 << 20) + "</a>",
            "noise": noise,
        },
        "one-vast-string": {
            "xl/sharedStrings.xml": f"<si><t>{'x' * (100 << 20)}</t></si>",
            "noise": noise,
        },
        "one-string-in-every-cell": {
            "xl/sharedStrings.xml": f"<si><t>{'x' * 30_000}</t></si>",
            sheet: "<a>" + one_text * 400_000 + "</a>",
        },
    }
    with zipfile.ZipFile(folder / "small.xlsx") as small:
        parts = {name: small.read(name) for name in small.namelist()}
    link = "<Relationship Id='s' Type='x/sharedStrings' Target='sharedStrings.xml'/></Relationships>"
    links = "xl/_rels/workbook.xml.rels"
    parts[links] = parts[links].replace(b"</Relationships>", link.encode())
    for case, changed in cases.items():
        with zipfile.ZipFile(
            folder / f"{case}.bad", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as book:
            for name, content in {**parts, **changed}.items():
                book.writestr(name, content)


def make(folder: Path) -> None:
    """Long tables repeat 10,000 rows, as writing them would take longer than all the measurements."""
    names, *rows = (
        features(10_000, 39)
        .to_csv(index=False, float_format="%.15g")
        .splitlines(keepends=True)
    )
    for count in (100, 10_000, 100_000, 1_000_000):
        with (folder / f"{count}.csv").open("w") as file:
            file.write(names)
            file.writelines(rows[row % len(rows)] for row in range(count))
    for count in (100_000, 1_000_000):
        write(historian(count), folder / f"log{count}.csv")
    for columns in (1_600, 16_000):
        names, *rows = (
            features(20, columns).to_csv(index=False).splitlines(keepends=True)
        )
        (folder / f"wide{columns}.csv").write_text(names + "".join(rows) * 25)


def check_same(ours: Path, peers: Path) -> None:
    expected = read(peers)
    pd.testing.assert_frame_equal(
        read(ours)[expected.columns], expected, rtol=1e-9, check_dtype=False
    )


if __name__ == "__main__":
    job, paths = sys.argv[1], [Path(name) for name in sys.argv[2:]]
    if job == "make":
        make(paths[0])
        make_oversized(paths[0])
    elif job == "read":
        read(paths[0])
    elif job == "copy":
        write(read(paths[0]), paths[1])
    else:
        check_same(paths[0], paths[1])
