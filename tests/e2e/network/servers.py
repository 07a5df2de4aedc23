"""Servers on loopback, which last until their input ends. Their ports go to ports.json.

All serve the current folder, and note each request in requests.log. What lies below /private needs
the login in LOGINS.
"""

import base64
import json
import socket
import ssl
import struct
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

LOGINS = ["ann:sesame/#'$x", "sesame-token:"]
CERTIFICATES = """
make() { name=$1; shift; openssl req -x509 -nodes -keyout $name.key -out $name.crt -subj /CN=localhost "$@"; }
curve='-newkey ec -pkeyopt ec_paramgen_curve'
make usual $curve:P-256 -addext subjectAltName=DNS:localhost
make p521 $curve:P-521 -addext subjectAltName=DNS:localhost
make nameless $curve:P-256
openssl req -nodes $curve:P-256 -keyout client.key -subj /CN=client |
  openssl x509 -req -CA usual.crt -CAkey usual.key -out client.crt
cat usual.crt p521.crt nameless.crt >all.crt
"""
CBC, CBC_NUMBER, NO_CIPHER = "ECDHE-ECDSA-AES256-SHA384", 0xC024, -1


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        with open("requests.log", "a") as log:
            print(self.command, self.path, file=log)

    def reply(self, status: int, name: str, value: str) -> None:
        self.send_response(status)
        self.send_header(name, value)
        self.end_headers()

    def do_GET(self) -> None:
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if self.path.startswith("/private") and login not in LOGINS:
            self.reply(401, "WWW-Authenticate", 'Basic realm="private"')
        elif self.path.startswith("/go?"):
            self.reply(302, "Location", self.path.removeprefix("/go?"))
        else:
            super().do_GET()

    do_POST = do_GET


class Server(ThreadingHTTPServer):
    def __init__(self, context: ssl.SSLContext | None = None, hangs_up_without: int | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.context, self.cipher = context, hangs_up_without

    def finish_request(self, request: Any, client_address: Any) -> None:
        if self.context is None:
            super().finish_request(request, client_address)
        elif self.cipher is None or self.cipher in offered_ciphers(request.recv(4096, socket.MSG_PEEK)):
            with self.context.wrap_socket(request, server_side=True) as stream:
                super().finish_request(stream, client_address)


def offered_ciphers(greeting: bytes) -> tuple[int, ...]:
    after_session = greeting[44 + greeting[43] :]
    return struct.unpack_from(f"!{int.from_bytes(after_session[:2], 'big') // 2}H", after_session, 2)


def tls(name: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{name}.crt", f"{name}.key")
    return context


def main() -> None:
    subprocess.run(["sh", "-ec", CERTIFICATES], check=True)
    mutual, older = tls("usual"), tls("usual")
    mutual.verify_mode = ssl.CERT_REQUIRED
    mutual.load_verify_locations("usual.crt")
    older.maximum_version = ssl.TLSVersion.TLSv1_2
    older.set_ciphers(CBC)
    servers = {
        "plain": Server(),
        "mutual": Server(mutual),
        "p521": Server(tls("p521")),
        "nameless": Server(tls("nameless")),
        "cbc": Server(older),
        "windows": Server(older, hangs_up_without=CBC_NUMBER),
        "starting": Server(older, hangs_up_without=NO_CIPHER),
    }
    for server in servers.values():
        threading.Thread(target=server.serve_forever, daemon=True).start()
    Path("ports.json").write_text(json.dumps({"ports": {name: it.server_port for name, it in servers.items()}}))
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
