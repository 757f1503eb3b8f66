"""A Motion JPEG camera on loopback: mjpeg_server.py PORT PICTURE USER:PASSWORD [CERTIFICATE KEY]."""

import base64
import itertools
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

INTERVAL_S = 0.04


class Camera(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if (
            self.headers["Authorization"]
            != "Basic " + base64.b64encode(sys.argv[3].encode()).decode()
        ):
            self.answer(401, "WWW-Authenticate", 'Basic realm="camera"')
        elif self.path == "/moved":
            self.answer(302, "Location", "/elsewhere")
        elif self.path == "/page":
            self.answer(200, "Content-Type", "text/html")
        else:
            self.answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.stream(stamped=self.path == "/stamped")

    def handle(self) -> None:
        """An RTSP client is sent on to this same server under another name."""
        if not self.rfile.peek().startswith(b"OPTIONS rtsp:"):
            return super().handle()
        print(self.rfile.read1().decode(), flush=True)
        location = f"rtsp://localhost:{sys.argv[1]}/elsewhere"
        self.wfile.write(
            f"RTSP/1.0 302 Moved\r\nCSeq: 1\r\nLocation: {location}\r\n\r\n".encode()
        )

    def answer(self, status: int, header: str, value: str) -> None:
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()

    def stream(self, stamped: bool) -> None:
        jpeg = Path(sys.argv[2]).read_bytes()
        start_s = time.monotonic()
        for number in itertools.count():
            time.sleep(max(start_s + number * INTERVAL_S - time.monotonic(), 0))
            stamp = f"X-Timestamp: {number * INTERVAL_S:.6f}\r\n" if stamped else ""
            try:
                self.wfile.write(
                    f"--next\r\nContent-Type: image/jpeg\r\n{stamp}\r\n".encode()
                    + jpeg
                    + b"\r\n"
                )
            except OSError:
                return


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Camera)
if sys.argv[4:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[4], sys.argv[5])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("serving", flush=True)
server.serve_forever()
