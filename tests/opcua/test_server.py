"""The bridge's server, read by open62541, which shares no code with it."""

import hashlib
import signal
import stat
from datetime import datetime

import o6
import o6.util
import pytest
from conftest import eventually, free_port

RED = "ns=2;s=cell%2F7/values/red"
STATE = "ns=2;s=cell%2F7/state"
SIGN_AND_ENCRYPT = 3
BAD_NO_COMMUNICATION = 0x80310000
UNCERTAIN_SUBSTITUTE_VALUE = 0x40910000


def secure_client(site, port, key, certificate):
    return o6.Client(
        f"opc.tcp://127.0.0.1:{port}",
        certificate=certificate,
        privateKey=key,
        trustList=[site.state / "opcua/own/certificate.der"],
        securityMode=SIGN_AND_ENCRYPT,
        applicationUri="urn:scada",
    )


def read(client, node):
    return client.read(node, valueOnly=False)


def status_becomes(client, node, code):
    return eventually(lambda: [d for d in [read(client, node)] if d.status == code])[0]


def test_a_trusted_client_reads_values_which_turn_bad_in_silence(site):
    port = free_port()
    camera = site.camera()
    line = site.line("", "colour", camera)
    bridge = site.bridge("run", "--listen", f"127.0.0.1:{port}", "--silence-s", "2")
    bridge.says("line 'cell/7' is shown")
    key, certificate = o6.util.createSelfSignedCertificate(appUri="urn:scada")
    fingerprint = hashlib.sha256(certificate).hexdigest()

    with pytest.raises(o6.StatusCodeError), o6.Client(f"opc.tcp://127.0.0.1:{port}"):
        pass
    with pytest.raises(o6.StatusCodeError), secure_client(site, port, key, certificate):
        pass
    bridge.says(f"oreflow-opcua trust {fingerprint}")
    site.bridge("trust").says(f"rejected {fingerprint}")
    assert site.bridge("trust", fingerprint).wait(90) == 0

    with secure_client(site, port, key, certificate) as client:
        data = status_becomes(client, RED, 0)
        source_s = (int(data.sourceTimestamp) - 116_444_736 * 10**9) / 1e7  # from 1601
        row = eventually(
            lambda: [
                row
                for row in site.rows()
                if abs(datetime.fromisoformat(row["time"]).timestamp() - source_s)
                < 2e-3
            ]
        )[0]
        assert data.value == pytest.approx(row["red"], rel=1e-9)

        heard = []
        client.monitor(RED, heard.append)
        eventually(lambda: len(heard) >= 2)
        with pytest.raises(o6.StatusCodeError, match="(?i)access_?denied"):
            client.write(RED, 1.0)

        line.send_signal(signal.SIGSTOP)
        assert status_becomes(client, RED, BAD_NO_COMMUNICATION).value is None
        line.send_signal(signal.SIGCONT)
        status_becomes(client, RED, 0)
        line.kill()
        status_becomes(client, RED, BAD_NO_COMMUNICATION)
        eventually(lambda: client.read(STATE) == "unreachable")
        site.line("", "colour", camera)
        status_becomes(client, RED, 0)
    assert bridge.stop() == 0
    assert "Traceback" not in bridge.output()


def test_anyone_reads_where_that_is_allowed_and_a_simulator_is_uncertain(site):
    port = free_port()
    site.line("", "colour")
    listen = ("--listen", f"127.0.0.1:{port}")
    site.bridge("run", *listen, "--allow-unsecured").says("is shown")
    with o6.Client(f"opc.tcp://127.0.0.1:{port}") as client:
        assert status_becomes(client, RED, UNCERTAIN_SUBSTITUTE_VALUE).value > 0
        with pytest.raises(o6.StatusCodeError, match="(?i)access_?denied"):
            client.write(RED, 1.0)
    assert site.bridge("run", *listen).says("address already in use").wait(90) == 1


def test_the_key_is_private_and_never_replaced(site):
    assert site.bridge("certificate", "--host", "froth.example").wait(90) == 0
    key = site.state / "opcua/own/key.pem"
    before = key.read_bytes()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert site.bridge("certificate").says("already has").wait(90) == 1
    assert key.read_bytes() == before
