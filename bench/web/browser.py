"""The first view of 40 lines, a month's trend, and what viewers cost lines that use every core."""

import json
import math
import os
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from chromium import Chromium
from served import OREFLOW, Client, Plant, eventually, monitor

MONTH_S = 31 * 86400
COLUMNS = ["d32_px", "speed_px_s", "stability", "red"]
SPELL_S = 12
CORES = len(os.sched_getaffinity(0))
# Notes when all tiles have been painted with their values, and when with their pictures.
STOPWATCH = """window.took = {};
(function look() {
  const all = (selector) => document.querySelectorAll(selector).length == 40;
  if (all(".tile:has(.reading.good)")) took.values ??= performance.now();
  if (all(".tile .video:not(.waiting)")) took.pictures ??= performance.now();
  requestAnimationFrame(look);
})()"""


def first_view() -> None:
    with closing(Plant()) as plant, closing(Chromium()) as browser:
        camera = "sim:froth?live&width=320&height=240&size=30&fps=1&seed="
        api = plant.start(
            plant.write_plant(
                {f"cell-{i + 1}": monitor(input=f"{camera}{i}") for i in range(40)}
            )
        )
        eventually(
            lambda: not any(line["stale"] for line in api.get("/api/lines")["lines"])
        )
        browser.resize(1920, 1200)
        browser.call("Network.enable")
        browser.call("Network.setCacheDisabled", cacheDisabled=True)
        browser.call("Page.addScriptToEvaluateOnNewDocument", source=STOPWATCH)
        times = []
        for _ in range(3):
            browser.open("about:blank")
            time.sleep(10)  # until no line is tapped
            browser.open(f"http://127.0.0.1:{plant.port}/")
            times.append(browser.on(".tiles", "took.pictures && took.values && took"))
        if folder := os.environ.get("SCREENSHOTS"):
            browser.screenshot(Path(folder) / "forty.png")
        values_s, pictures_s = (
            statistics.median(t[key] for t in times) / 1000
            for key in ("values", "pictures")
        )
        print(
            f"first view of 40 lines, empty cache: {values_s:.2f} s (target: under 1 s)"
        )
        print(
            f"  with every picture, from cameras of one frame a second: {pictures_s:.2f} s"
        )


def month_trend() -> None:
    with closing(Plant()) as plant:
        now_s = int(time.time()) - 60
        with (plant.folder / "month.csv").open("w") as table:
            print("time", *COLUMNS, sep=",", file=table)
            for time_s in range(now_s - MONTH_S, now_s, 10):
                values = (
                    f"{50 + 9 * math.sin(time_s / 7e4 + i) + math.sin(time_s):.2f}"
                    for i in range(4)
                )
                print(
                    time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time_s)),
                    *values,
                    sep=",",
                    file=table,
                )
        graph = {
            "oreflow": 1,
            "nodes": {"rows": {"type": "source.table", "uri": "month.csv"}},
        }
        (plant.folder / "cell.yaml").write_text(json.dumps(graph))
        plant.oreflow("run", "cell.yaml", "--state", "state").check_returncode()
        api = plant.start(plant.write_plant({"cell": monitor()}))
        times_s = []
        for _ in range(5):
            began_s = time.monotonic()
            trend = api.get(
                f"/api/lines/cell/trend?columns={','.join(COLUMNS)}&last_s={MONTH_S}&points=900"
            )
            times_s.append(time.monotonic() - began_s)
        points = sum(mean is not None for mean in trend["columns"]["red"]["mean"])
        print(
            f"a month's trend, 4 columns of {points} points: {1000 * max(times_s):.0f} ms (target: under 300 ms)"
        )


def view(api: Client, line: str, layers: str, leave: threading.Event) -> None:
    """Asks what the Line page asks, as often."""
    others = {"/api/lines": 2, f"/api/lines/{line}": 1, f"/api/lines/{line}/marks": 3}
    others[
        f"/api/lines/{line}/trend?columns={','.join(COLUMNS[:3])}&last_s=300&points=500"
    ] = 3
    due_s = dict.fromkeys(others, 0.0)
    about: dict[str, Any] = {"id": "", "pause_s": 0}
    while not leave.wait(about["pause_s"]):
        answer = api.send(
            "GET",
            f"/api/lines/{line}/picture?layers={layers}&wait_s=0&after={about['id']}",
        )
        about = json.loads(answer.headers["X-Picture"])
        for path, period_s in others.items():
            if time.monotonic() > due_s[path]:
                due_s[path] = time.monotonic() + period_s
                api.send("GET", path)


@contextmanager
def five_viewers(api: Client) -> Iterator[None]:
    leave = threading.Event()
    both = "bubbles,motion.arrows"
    choices = [
        ("a", both),
        ("b", both),
        ("a", "bubbles"),
        ("b", "motion.arrows"),
        ("a", ""),
    ]
    threads = [
        threading.Thread(target=view, args=(api, *choice, leave)) for choice in choices
    ]
    for thread in threads:
        thread.start()
    yield
    leave.set()
    for thread in threads:
        thread.join()


@contextmanager
def stalled_browsers(api: Client) -> Iterator[None]:
    with ExitStack() as sockets:
        for _ in range(100):
            connection = sockets.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            connection.connect(("127.0.0.1", api.port))
            connection.sendall(
                b"GET /api/lines/a/picture HTTP/1.1\r\nHost: localhost\r\n\r\n" * 100
            )
        time.sleep(10)  # until their buffers are full, and nothing is tapped
        began_s = time.monotonic()
        api.get("/api/lines/a")
        print(
            f"  beside 100 stalled browsers another is answered in {1000 * (time.monotonic() - began_s):.0f} ms"
        )
        yield


def cost_of_viewers() -> None:
    """The CPU time that does not go into samples is what lines lose, and other programs disturb it least."""
    with closing(Plant()) as plant:
        camera = f"sim:froth?live&fps={40 * CORES}"
        file = plant.write_plant(
            {name: monitor(input=camera, output=f"{name}.csv") for name in "ab"}
        )

        def counters(pid: int) -> tuple[int, float]:
            rows = sum(
                path.read_bytes().count(b"\n") for path in plant.folder.glob("?.csv")
            )
            ticks = (
                Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
            )
            return rows, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

        def spell(
            pid: int, company: Callable[[], Any] = nullcontext
        ) -> tuple[float, float]:
            """Rows and CPU seconds, each for a second."""
            with company():
                time.sleep(2)
                before = counters(pid)
                time.sleep(SPELL_S)
                after = counters(pid)
            return (after[0] - before[0]) / SPELL_S, (after[1] - before[1]) / SPELL_S

        def cost(seen: tuple[float, float], base: tuple[float, float]) -> str:
            extra_cores = seen[1] - seen[0] * base[1] / base[0]
            return f"{seen[0]:.1f} samples/s, and {100 * extra_cores / CORES:.1f}% of the cores for it"

        command = [OREFLOW, "run", file, "--state", "state"]
        with subprocess.Popen(
            command, cwd=plant.folder, stderr=subprocess.DEVNULL
        ) as alone:
            unserved = spell(alone.pid)
            alone.terminate()
        print(
            f"two overloaded lines of 800x600, without --web: {unserved[0]:.1f} samples/s on {unserved[1]:.1f} cores"
        )
        api = plant.start(file)
        assert plant.process
        pid = plant.process.pid
        unwatched = spell(pid)
        print(
            f"  no viewer: {cost(unwatched, unserved)} (target: nothing, within noise)"
        )
        print(
            f"  five viewers, five videos: {cost(spell(pid, lambda: five_viewers(api)), unwatched)} (target: under 10%)"
        )
        print(
            f"  100 stalled browsers: {cost(spell(pid, lambda: stalled_browsers(api)), unwatched)} (target: nothing)"
        )


if __name__ == "__main__":
    for measure in (first_view, month_trend, cost_of_viewers):
        if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
            measure()
