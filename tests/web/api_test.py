"""The JSON API, /metrics and /healthz, against the program itself."""

import csv
import io
import json
import os
import shutil
import signal
import struct
import time
import unittest
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from served import CAMERA, LEARNING, Plant, eventually, monitor

ODD_NAME = 'a "b"/<c> & é\\'


def jpeg_size(jpeg: bytes) -> tuple[int, int]:
    height, width = struct.unpack_from(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5)
    return width, height


class Api(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.plant = Plant()
        cls.addClassCleanup(cls.plant.close)
        cls.plant.add_users()
        lines = {
            "cell": monitor(
                input=CAMERA + "&shear=0",
                region=[[20, 10], [219, 10], [219, 169], [20, 169]],
            ),
            "apart": monitor() | {"own_process": True, "show": ["red"]},
            ODD_NAME: monitor(input=CAMERA + "&light=0"),
        }
        cls.anyone = cls.plant.start(cls.plant.write_plant(lines))
        cls.operator = cls.plant.log_in("olga")
        eventually(
            lambda: (
                not any(line["stale"] for line in cls.anyone.get("/api/lines")["lines"])
            )
        )

    def line(self, name: str) -> dict:
        return next(
            line
            for line in self.anyone.get("/api/lines")["lines"]
            if line["name"] == name
        )

    def picture(self, line: str, query: str = "") -> tuple[bytes, dict]:
        path = f"/api/lines/{line}/picture?{query}"
        answer = eventually(
            lambda: (found := self.anyone.send("GET", path)).status == 200 and found,
            path,
        )
        return answer.body, json.loads(answer.headers["X-Picture"])

    def test_lines_list_their_latest_values(self) -> None:
        # The simulator moves 3 px a frame at 5 frames a second.
        eventually(
            lambda: abs((self.line("cell")["values"].get("speed_px_s") or 0) - 15) < 0.5
        )
        self.assertEqual(
            self.line("cell")["key_columns"], ["d32_px", "speed_px_s", "stability"]
        )
        self.assertEqual(self.line("apart")["key_columns"], ["red"])
        dark = self.anyone.get("/api/lines/" + quote(ODD_NAME, safe=""))
        self.assertEqual((dark["quality"], dark["qualities"]["red"]), ("bad", "bad"))
        self.assertIsNone(dark["values"]["speed_px_s"])

    def test_metrics_leave_out_bad_values_and_quote_names(self) -> None:
        text = self.anyone.send("GET", "/metrics").body.decode()
        self.assertRegex(text, r'\noreflow_value\{line="cell",column="red"\} \d')
        self.assertRegex(
            text, r'\noreflow_node_calls_total\{line="apart",node="bubbles"\} \d'
        )
        self.assertIn('\noreflow_line_up{line="a \\"b\\"/<c> & é\\\\"} ', text)
        self.assertNotIn('oreflow_value{line="a \\"', text)
        self.assertEqual(text.count("# TYPE oreflow_line_up gauge"), 1)

    def test_overlays_lie_on_their_own_frame(self) -> None:
        for line, cut in (("cell", (200, 160)), ("apart", (320, 240))):
            self.assertEqual(jpeg_size(self.picture(line)[0]), (320, 240))
            outlined, about = self.picture(line, "layers=bubbles,motion.arrows")
            self.assertEqual(
                (jpeg_size(outlined), about["layers"]),
                (cut, ["bubbles", "motion.arrows"]),
            )
        self.assertEqual(
            self.picture("cell", "frame=camera&layers=bubbles")[1]["layers"], []
        )
        for query in ("layers=nothing", "layers=sizes", "frame=sizes"):
            self.assertEqual(
                self.anyone.send("GET", "/api/lines/cell/picture?" + query).status,
                409,
                query,
            )

    def test_viewers_share_one_encoding_and_leave_no_tap(self) -> None:
        eventually(lambda: self.anyone.get("/api/lines/cell/watching")["views"] == 0)
        with ThreadPoolExecutor(5) as viewers:
            ids = set(
                viewers.map(
                    lambda _: self.picture("cell", "size=small")[1]["id"], range(25)
                )
            )
        watching = self.anyone.get("/api/lines/cell/watching")
        self.assertLess(len(ids), 25)
        self.assertLessEqual(watching["views"], 1)
        self.assertLessEqual(watching["pictures_encoded"], len(ids))
        eventually(lambda: self.anyone.get("/api/lines/cell/watching")["views"] == 0)

    def test_a_node_shows_its_latest_output(self) -> None:
        columns = eventually(
            lambda: self.anyone.get("/api/lines/apart/output?node=sizes")["columns"]
        )
        histogram = next(
            column["value"] for column in columns if column["name"] == "size_histogram"
        )
        self.assertAlmostEqual(sum(histogram), 1)

    def test_a_frozen_line_looks_stale_and_holds_up_no_other(self) -> None:
        pid = self.anyone.get("/api/lines/apart")["pid"]
        os.kill(pid, signal.SIGSTOP)
        try:
            eventually(
                lambda: self.line("apart")["stale"] and not self.line("cell")["stale"]
            )
            self.assertEqual(self.anyone.get("/healthz"), {"status": "degraded"})
        finally:
            os.kill(pid, signal.SIGCONT)
        eventually(lambda: self.anyone.get("/healthz") == {"status": "ok"})

    def test_set_up_is_checked_saved_and_applied(self) -> None:
        path = "/api/lines/apart/setup"
        for wrong, words in (
            ({"region.polygon": [[0, 0], [400, 0], [0, 200]]}, "outside the 320x240"),
            ({"region.polygon": [[0, 0], [200, 200], [200, 0], [0, 200]]}, "cross"),
            ({"region.polygon": [[0, 0], [9, 0], [0, 9]]}, "too small"),
            ({"scale.mm_per_px": -1}, "mm_per_px"),
            ({"motion.lip_deg": "$input"}, "number"),
            ({"table.path": "elsewhere.csv"}, "no setting"),
        ):
            answer = self.operator.send("POST", path, wrong)
            self.assertEqual(answer.status, 400, wrong)
            self.assertIn(words, answer.json["error"])
        saved = self.plant.folder / self.anyone.get(path)["file"]
        self.assertFalse(saved.exists())

        samples = self.anyone.get("/api/lines/cell")["samples"]
        self.operator.post(path, {"scale.mm_per_px": 0.25})
        values = eventually(
            lambda: (found := self.line("apart")["values"]).get("d32_mm") and found
        )
        self.assertAlmostEqual(values["d32_mm"], values["d32_px"] / 4)
        self.assertIn("0.25", saved.read_text())
        self.assertGreaterEqual(self.anyone.get("/api/lines/cell")["samples"], samples)
        self.assertEqual(
            self.anyone.get("/api/lines/apart/audit?event=setup")["entries"][0]["who"],
            "olga",
        )
        self.operator.post(path, {"scale.mm_per_px": None})
        eventually(
            lambda: (
                (found := self.line("apart")["values"]).get("d32_px")
                and "d32_mm" not in found
            )
        )

    def test_a_trend_agrees_with_the_export(self) -> None:
        def exported(query: str) -> list[dict[str, str]]:
            text = self.anyone.send(
                "GET", "/api/lines/cell/export?columns=red&" + query
            ).body.decode("utf-8-sig")
            return list(csv.DictReader(io.StringIO(text)))

        until_s = time.time()
        eventually(lambda: exported(f"from_s={until_s + 10}&to_s={until_s + 999}"))
        trend = self.anyone.get(
            f"/api/lines/cell/trend?columns=red&to_s={until_s}&last_s=300&points=60"
        )
        step = max(
            i
            for i, mean in enumerate(trend["columns"]["red"]["mean"])
            if mean is not None
        )
        from_s = trend["times_s"][step]
        reds = [
            float(row["red"])
            for row in exported(f"from_s={from_s}&to_s={from_s + trend['step_s']}")
        ]
        for key, expected in (
            ("mean", sum(reds) / len(reds)),
            ("least", min(reds)),
            ("most", max(reds)),
        ):
            self.assertAlmostEqual(
                trend["columns"]["red"][key][step], expected, places=2
            )
        workbook = self.anyone.send(
            "GET", "/api/lines/cell/export?format=xlsx&interval_s=1"
        ).body
        self.assertIn(
            "xl/workbook.xml", zipfile.ZipFile(io.BytesIO(workbook)).namelist()
        )

    def test_a_period_is_spelt_as_on_the_command_line(self) -> None:
        path = "/api/lines/cell/trend?columns=red&points=1&"
        for query in (
            "from=2026-03-04T06:00+01:00&to=2026-03-04T07:00%2B01:00",
            "from=2026-03-04+06:00&to=07:00&time_zone=Europe/Oslo",
            "last=1h&to=2026-03-04T06:00Z",
        ):
            trend = self.anyone.get(path + query)
            self.assertEqual((trend["times_s"], trend["step_s"]), ([1772600400], 3600))
        for query, words in (
            ("form=2026-03-04", "did you mean 'from'"),
            ("last=8x", "not a duration"),
            ("last=8h&to_s=1772600400", "not as both"),
        ):
            answer = self.anyone.send("GET", path + query)
            self.assertEqual(answer.status, 400, query)
            self.assertIn(words, answer.json["error"])

    def test_an_exports_file_name_stays_within_its_quotes(self) -> None:
        answer = self.anyone.send(
            "GET", f"/api/lines/{quote(ODD_NAME, safe='')}/export"
        )
        self.assertRegex(answer.headers["Content-Disposition"], r'filename="[^"\\]*"$')

    def test_a_sheet_is_previewed_then_loaded_once(self) -> None:
        path = "/api/lines/cell/assays/sheet?name=lab.csv&time_zone=Europe/Oslo"
        sheet = (
            b"Laboratory\nTime;Ash (%)\n03/04/2026 08:00;10,5\n03/04/2026 10:00;11,25\n"
        )
        ambiguous = self.operator.send("POST", path, sheet)
        self.assertEqual(ambiguous.status, 400)
        self.assertIn("lab.csv", ambiguous.json["error"])

        def assays() -> list[tuple[str, float, float, float]]:
            marks = self.anyone.get("/api/lines/cell/marks?from_s=0")
            return [
                (each["name"], each["value"], each["from_s"], each["to_s"])
                for each in marks["assays"]
            ]

        self.assertEqual(
            self.operator.post(path + "&date_order=dmy&preview=1", sheet)["columns"][0][
                "count"
            ],
            2,
        )
        self.assertEqual(assays(), [])
        for _ in range(2):
            self.operator.post(path + "&date_order=dmy", sheet)
        six_utc = 1775196000  # 2026-04-03
        expected = [
            ("ash", 10.5, six_utc - 7200, six_utc),
            ("ash", 11.25, six_utc, six_utc + 7200),
        ]
        self.assertEqual(assays(), expected)

    def test_two_states_cannot_mark_one_time(self) -> None:
        path = "/api/lines/apart/labels"
        first = self.operator.post(path, {"state": "good", "from_s": 100, "to_s": 200})
        self.operator.post(path, {"state": "poor", "from_s": 200, "to_s": 300})
        overlapping = {"state": "poor", "from_s": 150, "to_s": 200}
        self.assertEqual(self.operator.send("POST", path, overlapping).status, 409)
        self.operator.post(path + "/remove", {"id": first["id"]})
        self.operator.post(path, overlapping)


class Promotion(unittest.TestCase):
    def test_it_outlives_a_restart_but_not_a_later_choice(self) -> None:
        plant = Plant()
        self.addCleanup(plant.close)
        plant.add_users()
        (plant.folder / "learning.yaml").write_text(LEARNING)
        for seed, model in enumerate(("first", "second"), 1):
            clips = f"sim:froth?states=reagent&clips=15&frames=2&width=160&height=120&seed={seed}"
            plant.oreflow(
                "train", "learning.yaml", "--input", clips, "--model", model
            ).check_returncode()
        candidate = plant.folder / "state/lines/cell/models/candidate"
        shutil.copytree(plant.folder / "first", candidate)
        (candidate / "scores.json").write_text("{}")

        def restart_with(model: str) -> str:
            plant.stop()
            line = {
                "graph": "learning.yaml",
                "model": model,
                "params": {"input": CAMERA},
            }
            anyone = plant.start(plant.write_plant({"cell": line}))
            folder: str = anyone.get("/api/lines/cell/models")["in_service"]["folder"]
            return os.path.basename(folder)

        self.assertEqual(restart_with("first"), "first")
        plant.log_in("olga").post("/api/lines/cell/models/promote", {"id": "candidate"})
        (plant.folder / "first").rename(plant.folder / "moved")
        self.assertEqual(restart_with("moved"), "candidate")
        self.assertEqual(restart_with("second"), "second")
