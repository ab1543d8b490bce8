"""Does for the WASI command what WASI cannot: runs git, fetches a URL and listens on loopback."""

import contextlib
import json
import queue
import subprocess
import threading
import urllib.request
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

#: A line of JSON, and the bytes after it.
Message = tuple[dict[str, Any], bytes]


class Launcher:
    def __init__(self) -> None:
        self._requests: queue.Queue[tuple[Message, queue.Queue[Message]]] = queue.Queue()
        self._accepted: queue.Queue[Message] = queue.Queue()

    def answer(self, message: bytes) -> bytes:
        line, body = message.split(b"\n", 1)
        request = json.loads(line)
        try:
            head, body = getattr(self, request["do"])(request, body)
        except (OSError, ValueError, HTTPException) as error:
            is_late = isinstance(getattr(error, "reason", error), TimeoutError)
            head, body = {"error": str(getattr(error, "strerror", None) or error), "is_late": is_late}, b""
        return json.dumps(head).encode() + b"\n" + body

    def git(self, request: dict[str, Any], body: bytes) -> Message:
        ran = subprocess.run(["git", *request["arguments"]], input=body, capture_output=True, check=False)
        return {"status": ran.returncode, "stderr": ran.stderr.decode(errors="replace")}, ran.stdout

    def fetch(self, request: dict[str, Any], _: bytes) -> Message:
        with urllib.request.urlopen(request["url"], timeout=request["seconds"]) as response:
            return {}, response.read(request["most"])

    def listen(self, request: dict[str, Any], _: bytes) -> Message:
        requests, most = self._requests, request["most"]

        class Handler(BaseHTTPRequestHandler):
            timeout = 30

            def do_GET(self) -> None:
                length = self.headers.get("content-length", "")
                body = self.rfile.read(min(int(length), most) if length.isdecimal() else 0)
                given = {
                    name: self.headers[name] for name in ("host", "origin", "authorization") if name in self.headers
                }
                response: queue.Queue[Message] = queue.Queue()
                requests.put((({"method": self.command, "path": self.path, **given}, body), response))
                head, body = response.get()
                self.send_response(head["status"])
                for name, value in [*head["headers"], ("content-length", str(len(body)))]:
                    self.send_header(name, value)
                with contextlib.suppress(ConnectionError):
                    self.end_headers()
                    self.wfile.write(body)

            def do_POST(self) -> None:
                self.do_GET()

            def log_message(self, *_: object) -> None:
                """The command says what is worth saying."""

        server = ThreadingHTTPServer(("127.0.0.1", request["port"]), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return {"port": server.server_port}, b""

    def accept(self, *_: object) -> Message:
        request, self._accepted = self._requests.get()
        return request

    def respond(self, head: dict[str, Any], body: bytes) -> Message:
        self._accepted.put((head, body))
        return {}, b""
