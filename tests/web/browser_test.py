"""The main flows, in one real Chromium. With SCREENSHOTS=FOLDER it also pictures every page."""

import json
import math
import os
import socket
import subprocess
import time
import unittest
from pathlib import Path
from urllib.parse import quote

from chromium import Chromium
from served import CAMERA, LEARNING, OREFLOW, PASSWORD, Plant, eventually, monitor

MARKUP = "<img src=x onerror=hacked=1>"
ALARMED = """
oreflow: 1
include: monitor
nodes:
  coarse: {type: alarm.limit, in: sizes, column: d32_px, high: 1, on_delay_s: 0, message: "%s"}
"""
# Whether the canvas has a fair number of pixels of which that holds.
HAS_PIXELS = """it.width > 4 && it.getContext("2d").getImageData(0, 0, it.width, it.height).data
  .filter((r, i, all) => i %% 4 == 0 && ((g, b) => %s)(all[i + 1], all[i + 2])).length > 100"""
GREEN, YELLOW = "g > r + 50 && g > b + 50", "r > b + 50 && g > b + 50"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Flows(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.plant = plant = Plant()
        cls.addClassCleanup(plant.close)
        plant.add_users()
        (plant.folder / "alarmed.yaml").write_text(ALARMED % MARKUP)
        (plant.folder / "learning.yaml").write_text(LEARNING)
        clips = "sim:froth?states=reagent&clips=15&frames=2&width=160&height=120"
        plant.oreflow(
            "train", "learning.yaml", "--input", clips, "--model", "first"
        ).check_returncode()
        plc_port, camera_port = free_port(), free_port()
        ports = [
            "--port",
            str(plc_port),
            "--camera-port",
            str(camera_port),
            "--fps",
            "5",
        ]
        simulator = subprocess.Popen(
            [OREFLOW, "simulate", "froth", *ports], stdout=subprocess.DEVNULL
        )
        cls.addClassCleanup(simulator.wait)
        cls.addClassCleanup(simulator.terminate)
        camera = f"http://127.0.0.1:{camera_port}/camera.mjpg"
        lines = {
            "cell": monitor() | {"graph": "alarmed.yaml"},
            MARKUP: monitor(input=CAMERA + "&light=0"),
            "learner": {
                "graph": "learning.yaml",
                "model": "first",
                "params": {"input": CAMERA},
            },
            "loop": {
                "graph": "froth-velocity",
                "params": {
                    "input": camera,
                    "plc_port": plc_port,
                    "output": "/dev/null",
                    "window_s": 2,
                },
            },
        }
        cls.api = plant.start(plant.write_plant(lines))
        cls.began_s = time.time()
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.browser.call("Network.clearBrowserCookies")

    def tearDown(self) -> None:
        self.assertIsNone(self.browser.run("window.hacked"))
        faults, self.browser.faults = self.browser.faults, []
        self.assertEqual(faults, [])

    def visit(self, page: str = "", line: str = "") -> None:
        self.browser.open("about:blank")
        self.browser.open(
            f"http://127.0.0.1:{self.plant.port}/#/{page}/{quote(line, safe='')}"
        )

    def log_in(self, name: str = "olga") -> None:
        self.browser.type("dialog [name=name]", name)
        self.browser.type("dialog [name=password]", PASSWORD)
        self.browser.click("dialog .primary")
        self.browser.sees("#person", name)

    def check_sizes(self, name: str) -> None:
        for size, width, height in (("tablet", 820, 1180), ("wall", 1920, 1080)):
            self.browser.resize(width, height)
            self.browser.on("html", "it.scrollWidth <= innerWidth")
            if folder := os.environ.get("SCREENSHOTS"):
                time.sleep(2)
                self.browser.screenshot(Path(folder) / f"{name}-{size}.png")

    def test_plant_shows_tiles_and_takes_an_acknowledgement_from_an_operator(
        self,
    ) -> None:
        browser = self.browser
        self.visit()
        browser.on(".tile canvas", HAS_PIXELS % "r > 60")
        browser.on(".tile .keys", r"/D32\d.*px/.test(it.textContent)")
        browser.on(".tile .sparkline path", "it.getTotalLength() > 0")
        browser.sees(".tile.bad:nth-child(2) h2", MARKUP)
        browser.sees(".alarms .new", MARKUP)
        self.check_sizes("plant")
        acknowledge = '.alarms li:has([href$="/cell"]) button'
        browser.click(acknowledge)
        self.log_in("vic")
        browser.sees("#notice", "only an operator")
        browser.click(acknowledge)
        self.log_in()
        browser.sees(".alarms .seen", "acknowledged by olga")
        self.assertEqual(
            self.api.get("/api/lines/cell/audit?event=acknowledge")["entries"][0][
                "who"
            ],
            "olga",
        )

    def test_line_draws_overlays_histogram_and_trends_and_exports(self) -> None:
        browser = self.browser
        self.visit("line", "cell")
        browser.on(".video canvas", f"{HAS_PIXELS % GREEN} && {HAS_PIXELS % YELLOW}")
        browser.on(".histogram", "it.querySelectorAll('.bar').length == 20")
        browser.on(".strips .mean", "it.getTotalLength() > 0")
        self.check_sizes("line")
        browser.click(".choices button")
        browser.on(".video canvas", f"!({HAS_PIXELS % GREEN}) && {HAS_PIXELS % YELLOW}")
        browser.click(".values [name=entropy]")
        browser.sees(".strips", "Entropy")
        browser.click("#export")
        browser.on("dialog [name=format]", "it.value = 'csv'")
        browser.click("dialog .primary")
        files = eventually(
            lambda: list(browser.folder.glob("downloads/*.csv")), "the download"
        )
        self.assertIn("d32_px", files[0].read_text().splitlines()[0])

    def test_graph_shows_rates_and_a_node_s_output(self) -> None:
        self.visit("graph", "cell")
        self.browser.on(
            "[data-node=bubbles]", r"/\d\/s · [\d.]+ ms/.test(it.textContent)"
        )
        self.browser.click("[data-node=bubbles]")
        self.browser.on(".video canvas", HAS_PIXELS % GREEN)
        self.browser.click("[data-node=motion]")
        self.browser.sees("table", "shift_y_px")
        self.check_sizes("graph")

    def test_set_up_applies_what_is_drawn(self) -> None:
        browser = self.browser
        self.visit("setup", "cell")
        browser.on(".sheet", "it.viewBox.baseVal.width == 320")

        def at(x: int, y: int) -> dict[str, float]:
            script = f"(({{x, y}}) => ({{x, y}}))(new DOMPoint({x}, {y}).matrixTransform(it.getScreenCTM()))"
            return browser.on(".sheet", script)

        corners = [[30, 20], [290, 20], [280, 220], [40, 200]]
        browser.click("[data-kind=polygon] h3")
        for corner in corners:
            browser.drag(at(*corner), at(*corner))
        browser.click("[data-kind=scale] h3")
        browser.drag(at(100, 60), at(220, 150))
        browser.type("[name=length_mm]", "75")
        browser.click("[data-kind=direction] h3")
        browser.drag(at(100, 100), at(160, 160))
        self.check_sizes("setup")
        browser.click("#apply")
        self.log_in()
        browser.sees("#notice", "Saved and applied")
        settings = {
            each["kind"]: each["value"]
            for each in self.api.get("/api/lines/cell/setup")["settings"]
        }
        self.assertEqual(
            settings, {"polygon": corners, "scale": 75 / 150, "direction": 45}
        )

        def toward_lip() -> bool:
            values = self.api.get("/api/lines/cell")["values"]
            if not values.get("lip_speed_mm_s"):
                return False
            expected = (
                values["speed_px_s"]
                / 2
                * math.cos(math.radians(values["direction_deg"] - 45))
            )
            return abs(values["lip_speed_mm_s"] - expected) < 1e-6

        eventually(toward_lip)

    def test_marks_and_assays_show_on_the_trends(self) -> None:
        browser = self.browser
        self.visit("labels", "cell")
        browser.click("#log-in")
        self.log_in()
        browser.drag(browser.point(".strips", 0.5), browser.point(".strips", 0.8))
        browser.type("#mark [name=state]", MARKUP)
        browser.click("#mark button")
        browser.sees("#labels", MARKUP)
        browser.sees(".strips", MARKUP)
        browser.type("#assay [name=name]", "ash")
        browser.type("#assay [name=value]", "10.25")
        browser.click("#assay button")
        browser.sees("#assays", "10.25")
        browser.on(".strips .assay", "it.textContent.includes('ash')")
        sheet = self.plant.folder / "lab.csv"
        day = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 2 * 86400))
        sheet.write_text(f"time;Zn (%)\n{day} 08:00;51,5\n{day} 10:00;52,75\n")
        browser.click("#upload")
        browser.choose_file("dialog [type=file]", sheet)
        browser.click("dialog .primary")
        browser.sees("dialog table", "52.75")
        browser.click("dialog .primary")
        browser.sees("#assays", "52.75")
        self.check_sizes("labels")

        self.visit("report", "cell")
        browser.on(
            "iframe",
            f"it.contentDocument.body?.innerText.includes({json.dumps(MARKUP)})",
        )
        self.check_sizes("report")

    def test_retraining_is_compared_promoted_and_rolled_back(self) -> None:
        browser, line = self.browser, "/api/lines/learner"
        eventually(lambda: self.api.get(line)["samples"] > 100)
        operator = self.plant.log_in("olga")
        step_s = (time.time() - self.began_s) / 10
        for i in range(10):
            stretch = {
                "from_s": self.began_s + i * step_s,
                "to_s": self.began_s + (i + 0.99) * step_s,
            }
            operator.post(
                line + "/labels", stretch | {"state": ("normal", "low-frother")[i % 2]}
            )
        self.visit("labels", "learner")
        browser.click("#retrain")
        self.log_in()
        browser.click("dialog .primary")
        browser.sees(".candidate table", "first, then in service")
        self.check_sizes("models")
        browser.click(".promote")
        browser.click("dialog .primary")
        browser.sees(".candidate summary", "in service")
        self.assertEqual(
            sorted(self.api.get(line + "/models")["in_service"]["classes"]),
            ["low-frother", "normal"],
        )
        browser.click("#roll-back")
        browser.click("dialog .primary")
        browser.sees("#in-service", "first")
        events = [entry["event"] for entry in self.api.get(line + "/audit")["entries"]]
        self.assertEqual(events[:3], ["roll_back", "promote", "train"])

    def test_control_is_armed_and_disarmed(self) -> None:
        browser = self.browser
        self.visit("control", "loop")
        browser.sees(".guard-state", "advising")
        browser.on(".setpoints", "it.querySelectorAll('.reading.good').length == 2")
        browser.click(".arm")
        self.log_in()
        browser.click("dialog .primary")
        browser.sees(".guard-state .armed")
        browser.sees(".audit", "olga")
        self.check_sizes("control")
        browser.click(".disarm")
        browser.sees(".guard-state", "advising")
        self.assertEqual(
            self.api.get("/api/lines/loop/audit?event=disarmed")["entries"][0]["who"],
            "olga",
        )

    def test_without_the_server_nothing_looks_current(self) -> None:
        self.visit()
        self.browser.sees(".tile .reading")
        self.browser.call("Network.enable")
        try:
            self.browser.call("Network.setBlockedURLs", urls=["*/api/*"])
            self.browser.sees("#lost", "No connection")
            self.browser.on(
                ".tile .reading b",
                "getComputedStyle(it).textDecorationLine == 'line-through'",
            )
        finally:
            self.browser.call("Network.setBlockedURLs", urls=[])
        self.browser.on("#lost", "it.hidden")

    def test_a_wall_screen_behind_a_proxy_logs_in_to_look(self) -> None:
        self.browser.call("Network.enable")
        self.browser.call(
            "Network.setExtraHTTPHeaders", headers={"X-Forwarded-For": "192.0.2.1"}
        )
        self.addCleanup(self.browser.call, "Network.setExtraHTTPHeaders", headers={})
        self.visit()
        self.browser.click(".locked button")
        self.log_in("vic")
        self.browser.sees(".tile h2", "cell")
        self.browser.click("#log-out")
        self.browser.sees(".locked")
