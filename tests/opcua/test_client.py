"""side.opcua, through the bridge, from a plant's server."""

import hashlib
import json
import signal
import sys
import time
from pathlib import Path

from asyncua import ua
from conftest import free_port
from oreflow_opcua.client import reading_of


def start_plant(site, port):
    script = Path(__file__).with_name("plant_server.py")
    return site.start(sys.executable, script, port, site.folder).says("ready")


def set_tag(plant, *fields):
    print(json.dumps(fields), file=plant.stdin, flush=True)


def side(name, port, settings, password="sesame"):
    return (
        f"{name}: {{type: side.opcua, server: 'opc.tcp://127.0.0.1:{port}', user: me,"
        f" password: 'file:{password}', period_s: 0.2, {settings}}}\n  "
    )


def test_tags_arrive_once_the_server_is_trusted_and_lapse_while_it_is_away(site):
    port = free_port()
    for word in ("sesame", "hunter2"):
        (site.folder / word).write_text(word)
    air = "'nsu=urn:plant;s=air'"
    tags = f"tags: {{air: {air}, feed: 'ns=2;s=feed'}}"
    line = site.line(
        side("plant", port, f"max_age_s: 2, source_times: true, {tags}")
        + side("lab", port, f"max_age_s: 600, age_from: source, tags: {{dated: {air}}}")
        + side("wrong", port, f"max_age_s: 2, tags: {{no: {air}}}", "hunter2"),
        "colour, plant, lab",
    )
    bridge = site.bridge("run", "--no-server")
    plant = start_plant(site, port)

    fingerprint = hashlib.sha256((site.folder / "plant.der").read_bytes()).hexdigest()
    bridge.says(f"oreflow-opcua trust {fingerprint}")
    line.says("alarm plant/server")
    assert all(row["air"] is None and row["quality"] != "good" for row in site.rows())
    assert site.bridge("trust", fingerprint).wait(90) == 0
    row = site.row_where(lambda row: row["quality"] == "good")
    assert (row["air"], row["feed"], row["dated"]) == (4.5, 1, 4.5)
    bridge.says("BadUserAccessDenied")

    # A steady tag keeps its old source time, and is current unless that is to count.
    hour_ago_s = int(time.time()) - 3600
    set_tag(plant, "air", 0.0, "BadSensorFailure", hour_ago_s)
    row = site.row_where(lambda row: row["quality"] == "bad" and row["dated"] is None)
    assert "dated: BadSensorFailure" in row["reason"]
    set_tag(plant, "air", 5.0, "UncertainSubstituteValue", hour_ago_s)
    row = site.row_where(lambda row: row["air"] == 5 and row["quality"] == "uncertain")
    assert row["air_time_s"] == hour_ago_s
    assert row["dated"] is None
    assert "plant: air: UncertainSubstituteValue" in row["reason"]

    plant.send_signal(signal.SIGSTOP)
    site.row_where(lambda row: row["air"] is None and row["feed"] is None)
    plant.kill()
    plant.wait()
    start_plant(site, port)
    site.row_where(lambda row: row["air"] == 4.5)

    assert bridge.stop() == 0
    line.says("oreflow-opcua has stopped")
    site.row_where(lambda row: row["air"] is None)
    assert line.stop() == 0
    assert "hunter2" not in line.output() + bridge.output()
    assert "Traceback" not in bridge.output()


def test_what_is_no_number_is_unknown():
    assert reading_of(ua.DataValue(ua.Variant(float("nan"))))["value"] is None
    for value in ("4.5", [1.0, 2.0]):
        reading = reading_of(ua.DataValue(ua.Variant(value)))
        assert (reading["value"], reading["quality"]) == (None, "bad")
