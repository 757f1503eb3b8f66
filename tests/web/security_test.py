"""Each rule of docs/control-room.md's section on security, against the program itself."""

import base64
import json
import re
import socket
import ssl
import subprocess
import unittest

from served import PASSWORD, PATIENCE_S, SOURCE, Client, Plant, eventually, monitor

LINE = "/api/lines/cell"
LABEL = {"state": "normal", "from_s": 1000, "to_s": 2000}
OPEN_TO_ALL = {"api/login", "api/logout", "api/session", "healthz"}


def routes(method: str) -> list[str]:
    """From the sources, so that a new route cannot be forgotten here."""
    code = "".join(
        path.read_text() for path in (SOURCE / "core/web").glob("*_routes.cpp")
    )
    patterns = (
        set(re.findall(rf'"{method}",\s*(?:\.pattern = )?"([^"]+)"', code))
        - OPEN_TO_ALL
    )
    assert len(patterns) >= 10
    return sorted("/" + pattern.replace("{line}", "cell") for pattern in patterns)


def basic(name: str, password: str) -> dict[str, str]:
    return {
        "Authorization": "Basic "
        + base64.b64encode(f"{name}:{password}".encode()).decode()
    }


def exchange(port: int, sent: bytes) -> bytes:
    with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as connection:
        connection.sendall(sent)
        return connection.makefile("rb").read()


class OnLoopback(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.plant = Plant()
        cls.addClassCleanup(cls.plant.close)
        cls.plant.add_users()
        cls.anyone = cls.plant.start(cls.plant.write_plant({"cell": monitor()}))
        cls.operator, cls.viewer = cls.plant.log_in("olga"), cls.plant.log_in("vic")

    def test_every_change_needs_an_operator(self) -> None:
        self.assertEqual(self.anyone.send("GET", "/api/lines").status, 200)
        for path in routes("POST"):
            self.assertEqual(self.anyone.send("POST", path, {}).status, 401, path)
            self.assertEqual(self.viewer.send("POST", path, {}).status, 403, path)
            self.assertEqual(
                self.operator.send("GET", path.replace("setup", "arm")).status,
                405,
                path,
            )
        self.assertEqual(self.viewer.send("GET", "/api/audit").status, 403)

    def test_the_audit_log_says_who_did_what(self) -> None:
        self.operator.post(LINE + "/labels", LABEL | {"who": "somebody else"})
        entry = self.anyone.get(LINE + "/audit?event=label")["entries"][0]
        self.assertEqual((entry["who"], entry["label"]["state"]), ("olga", "normal"))
        logins = self.operator.get("/api/audit?event=login")["entries"]
        self.assertLessEqual({"olga", "vic"}, {entry["who"] for entry in logins})

    def test_passwords_are_kept_only_as_salted_hashes(self) -> None:
        path = self.plant.folder / "state/logins/users.json"
        hashes = {
            user["password_hash"]
            for user in json.loads(path.read_text())["users"].values()
        }
        self.assertGreaterEqual(len(hashes), 2)
        self.assertTrue(all(each.startswith("$argon2id$") for each in hashes))
        self.assertEqual(path.stat().st_mode & 0o077, 0)
        Client(self.plant.port, address="127.0.0.4").send(
            "POST", "/api/login", {"name": PASSWORD, "password": "olga"}
        )
        for file in path.parent.iterdir():
            self.assertNotIn(PASSWORD, file.read_text())

    def test_the_user_command_refuses_slips(self) -> None:
        for words, password in (
            (["add", "new"], "short"),
            (["add", "new"], ""),
            (["add", "olga"], PASSWORD),
            (["add", "<b>"], PASSWORD),
            (["add", "new", "--role", "admin"], PASSWORD),
            (["remove", "nobody"], ""),
        ):
            self.assertEqual(
                self.plant.user(*words, password=password).returncode, 2, words
            )
        self.assertEqual(self.plant.user("list").stdout, "olga operator\nvic viewer\n")

    def test_a_session_ends_with_a_logout_a_new_password_or_its_user(self) -> None:
        def role(client: Client) -> str | None:
            return client.get("/api/session")["role"]

        self.plant.user("add", "kim", "--role", "operator")
        first, second = self.plant.log_in("kim"), self.plant.log_in("kim")
        first.post("/api/logout", {})
        self.assertEqual((role(first), role(second)), (None, "operator"))
        self.plant.user("role", "kim", "--role", "viewer")
        self.assertEqual(role(second), "viewer")
        self.plant.user("password", "kim")
        self.assertIsNone(role(second))
        third = self.plant.log_in("kim")
        self.plant.user("remove", "kim")
        self.assertIsNone(role(third))

    def test_the_cookie_is_hidden_from_scripts_and_other_sites(self) -> None:
        cookie = self.anyone.send(
            "POST", "/api/login", {"name": "vic", "password": PASSWORD}
        ).headers["Set-Cookie"]
        self.assertIn("HttpOnly; SameSite=Strict", cookie)
        browser = Client(
            self.plant.port, {"Cookie": "other=1; " + cookie.split(";")[0]}
        )
        self.assertEqual(browser.get("/api/session")["name"], "vic")

    def test_guessing_is_stopped_without_locking_the_user_out(self) -> None:
        guesser = Client(self.plant.port, address="127.0.0.2")
        self.assertEqual(
            guesser.send("GET", "/metrics", headers=basic("olga", PASSWORD)).status, 200
        )
        wrong = [
            guesser.send(
                "POST", "/api/login", {"name": "olga", "password": str(i)}
            ).status
            for i in range(7)
        ]
        self.assertEqual(wrong, [401] * 5 + [429] * 2)
        self.assertEqual(
            guesser.send(
                "POST", "/api/login", {"name": "olga", "password": PASSWORD}
            ).status,
            429,
        )
        self.assertEqual(
            guesser.send("GET", "/metrics", headers=basic("olga", PASSWORD)).status, 429
        )
        self.assertEqual(
            self.plant.log_in("olga").get("/api/session")["role"], "operator"
        )
        failures = self.operator.get("/api/audit?event=login_failed")["entries"]
        self.assertEqual(sum(entry["address"] == "127.0.0.2" for entry in failures), 5)

    def test_foreign_host_headers_are_refused(self) -> None:
        for host in (
            "other.example",
            f"other.example:{self.plant.port}",
            "localhost.other.example",
            "",
        ):
            for path in ("/", "/api/lines", "/metrics", "/healthz"):
                self.assertEqual(
                    self.operator.send("GET", path, headers={"Host": host}).status,
                    403,
                    host,
                )
        self.assertEqual(
            self.anyone.send(
                "GET", "/", headers={"Host": f"localhost:{self.plant.port}"}
            ).status,
            200,
        )

    def test_cross_site_requests_are_refused_even_with_a_login(self) -> None:
        def status(method: str, path: str, headers: dict[str, str]) -> int:
            return self.operator.send(
                method, path, LABEL if method == "POST" else None, headers
            ).status

        for headers in (
            {"Origin": "http://other.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            self.assertEqual(status("POST", LINE + "/labels", headers), 403, headers)
            self.assertEqual(status("GET", LINE + "/picture", headers), 403, headers)
        self.assertEqual(
            status("POST", LINE + "/labels", {"Content-Type": "text/plain"}), 415
        )
        self.assertEqual(
            status(
                "POST",
                LINE + "/labels",
                {"Origin": f"http://127.0.0.1:{self.plant.port}"},
            ),
            200,
        )
        link = {
            "Sec-Fetch-Site": "cross-site",
            "Sec-Fetch-Mode": "navigate",
            "Sec-Fetch-Dest": "document",
        }
        self.assertEqual(
            (status("GET", "/", link), status("GET", "/api/lines", link)), (200, 403)
        )
        self.assertIn(
            "frame-ancestors 'none'",
            self.anyone.send("GET", "/").headers["Content-Security-Policy"],
        )

    def test_a_request_that_a_proxy_brings_needs_a_login(self) -> None:
        self.assertEqual(
            self.anyone.send(
                "GET", "/api/lines", headers={"X-Forwarded-For": "192.0.2.1"}
            ).status,
            401,
        )

    def test_uploads_are_capped_before_they_are_read(self) -> None:
        head = (
            f"POST {LINE}/assays/sheet?name=a.csv HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: {self.operator.headers['Authorization']}\r\nContent-Type: application/octet-stream\r\n"
        ).encode()
        chunks = (b"100000\r\n" + b"x" * 0x100000 + b"\r\n") * 9
        for rest, status in (
            (b"Content-Length: 8388609\r\n\r\n", b"413"),
            (b"Transfer-Encoding: chunked\r\n\r\n" + chunks, b"413"),
            (b"X-Long: " + b"x" * 20_000, b"431"),
        ):
            self.assertEqual(exchange(self.plant.port, head + rest).split()[1], status)
        self.assertEqual(
            self.anyone.send("POST", "/api/login", {"name": "x" * 3000}).status, 413
        )

    def test_the_body_of_a_refused_request_is_not_taken_for_another(self) -> None:
        inner = "GET /api/lines HTTP/1.1\r\nHost: localhost\r\n\r\n"
        outer = f"POST /api/login HTTP/1.1\r\nHost: other.example\r\nContent-Length: {len(inner)}\r\n\r\n"
        self.assertEqual(
            exchange(self.plant.port, (outer + inner).encode()).count(b"HTTP/1.1 "), 1
        )

    def test_bad_input_is_refused_with_its_cause(self) -> None:
        for body in (
            b"{",
            b"[]",
            b"[" * 50_000,
            b'{"state": 1, "to_s": 5}',
            b'{"state": "a", "to_s": "now"}',
        ):
            answer = self.operator.send(
                "POST", LINE + "/labels", body, {"Content-Type": "application/json"}
            )
            self.assertEqual(answer.status, 400, answer.body)
            self.assertTrue(answer.json["error"])
        for path in (
            "/../state/logins/users.json",
            "/api/lines/..%2F..%2Flogins/audit",
            "/api/lines/none",
        ):
            self.assertEqual(self.operator.send("GET", path).status, 404, path)
        self.assertIn(b" 400 ", exchange(self.plant.port, b"\x00\x01 nonsense\r\n\r\n"))

    def test_stalled_browsers_hold_up_nobody(self) -> None:
        def stall(sent: bytes) -> None:
            connection = socket.socket()
            self.addCleanup(connection.close)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            connection.connect(("127.0.0.1", self.plant.port))
            connection.sendall(sent)

        eventually(lambda: self.anyone.send("GET", LINE + "/picture").status == 200)
        for _ in range(300):  # more than the server keeps
            stall(b"GET /api/lines HTTP/1.1\r\nHost: loc")
        for _ in range(
            30
        ):  # more than it has workers; they never read what they ask for
            stall(
                f"GET {LINE}/picture HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 200
            )
        samples = self.anyone.get(LINE)["samples"]
        eventually(lambda: self.anyone.get(LINE)["samples"] > samples + 3)
        self.assertEqual(self.anyone.send("GET", LINE + "/picture").status, 200)


class Exposed(unittest.TestCase):
    """With --web-name the rules are those that hold off loopback."""

    def setUp(self) -> None:
        self.plant = Plant()
        self.addCleanup(self.plant.close)
        self.file = self.plant.write_plant({"cell": monitor()})

    def test_viewing_needs_a_login_and_there_is_none_by_default(self) -> None:
        anyone = self.plant.start(self.file, "--web-name", "froth.example")
        for path in routes("GET"):
            self.assertEqual(anyone.send("GET", path).status, 401, path)
        self.assertEqual(list(anyone.get("/healthz")), ["status"])
        self.assertFalse(anyone.get("/api/session")["has_users"])
        self.assertEqual(
            anyone.send("POST", "/api/login", {"name": "admin", "password": ""}).status,
            401,
        )

        self.plant.user("add", "vic")
        named = {"Host": "froth.example"}
        self.assertEqual(
            self.plant.log_in("vic").send("GET", "/api/lines", headers=named).status,
            200,
        )
        self.assertEqual(
            anyone.send("GET", "/metrics", headers=basic("vic", PASSWORD)).status, 200
        )
        self.assertEqual(
            anyone.send("GET", "/metrics", headers=basic("vic", "wrong")).status, 401
        )

    def test_tls(self) -> None:
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
        names = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        subprocess.run(
            f"{command} {names}".split(),
            cwd=self.plant.folder,
            check=True,
            capture_output=True,
        )
        for words, status in (
            (["--web-cert", "cert.pem"], 2),
            (["--web-cert", "key.pem", "--web-key", "key.pem"], 1),
        ):
            refused = self.plant.oreflow(
                "run", self.file, "--state", "state", "--web", "127.0.0.1:0", *words
            )
            self.assertEqual(refused.returncode, status, refused.stderr)

        self.plant.user("add", "vic")
        client = self.plant.start(
            self.file, "--web-cert", "cert.pem", "--web-key", "key.pem"
        )
        with self.assertRaises(ConnectionError):
            client.send("GET", "/api/lines")
        client.tls = ssl.create_default_context(cafile=self.plant.folder / "cert.pem")
        self.assertEqual(client.get("/api/lines")["lines"][0]["name"], "cell")
        answer = client.send(
            "POST", "/api/login", {"name": "vic", "password": PASSWORD}
        )
        self.assertIn("; Secure", answer.headers["Set-Cookie"])
        self.assertEqual(self.plant.stop(), 0)
