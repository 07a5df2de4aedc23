#!/usr/bin/env python3
"""The web server of the get_url and uri cases. It returns once it listens, and serves on.

It serves /source on 127.0.0.1 and 127.0.0.2: plainly on port 8000, with TLS on 8443, and for
clients with a certificate on 8444. It also listens on /run/web.sock, and acts as its own proxy.
"""

import base64
import gzip
import hashlib
import json
import os
import re
import socketserver
import ssl
import subprocess
import threading
import time
from http.server import SimpleHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlsplit

CERTIFICATE = "/source/certificate.pem"
KEY = "/source/key.pem"


def md5(*parts: str) -> str:
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class Handler(SimpleHTTPRequestHandler):
    def version_string(self) -> str:
        return "cases"

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def reply(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        for name, values in headers.items():
            for value in values.split("\n"):
                self.send_header(name.replace("_", "-"), value)
        if "Content_Length" not in headers:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def echo(self, body: bytes) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        boundary = headers.get("content-type", "").partition("boundary=")[2].strip('"')
        headers.pop("content-length" if boundary else "", None)
        text = json.dumps(
            {"method": self.command, "path": self.path, "headers": headers, "body": body.decode()},
            sort_keys=True,
        )
        text = text.replace(boundary, "BOUNDARY") if boundary else text
        self.reply(200, text.encode(), Content_Type="application/json")

    def knows_the_password(self, scheme: str) -> bool:
        given = self.headers.get("Authorization", "")
        if scheme == "Basic":
            return given == "Basic " + base64.b64encode(b"ann:sesame").decode()
        field = dict(re.findall(r'(\w+)="?([^",]*)', given))
        session = (field.get(name, "") for name in ("nonce", "nc", "cnonce", "qop"))
        wanted = md5(md5("ann", "r", "sesame"), *session, md5(self.command, self.path))
        return field.get("response") == wanted

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, encoding="latin-1"))
        if url.path.endswith("/echo"):
            self.echo(body)
        elif url.path.endswith("/reply"):
            self.reply(int(query.pop("status", 200)), query.pop("body", "").encode("latin-1"), **query)
        elif url.path == "/loop":
            self.reply(302, Location="/loop")
        elif url.path == "/gzip":
            self.reply(200, gzip.compress(b"packed", mtime=0), Content_Encoding="gzip")
        elif url.path == "/slow":
            time.sleep(5)
        elif url.path in ("/Basic", "/Digest") and self.knows_the_password(url.path[1:]):
            self.reply(200, b"welcome")
        elif url.path in ("/Basic", "/Digest"):
            self.reply(401, WWW_Authenticate=f'{url.path[1:]} realm="r", nonce="n", qop="auth"')
        elif not os.path.exists(self.translate_path(url.path)):
            self.reply(404, b"gone")
        elif self.command == "HEAD":
            super().do_HEAD()
        else:
            super().do_GET()

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer


def tls_server(port: int, clients: ssl.VerifyMode) -> socketserver.TCPServer:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(CERTIFICATE, KEY)
    context.load_verify_locations(CERTIFICATE)
    context.verify_mode = clients
    server = socketserver.ThreadingTCPServer(("127.0.0.1", port), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    return server


def main() -> None:
    os.chdir("/source")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cases"
    files = f"-addext subjectAltName=DNS:localhost -out {CERTIFICATE} -keyout {KEY}"
    subprocess.run(f"{request} {files}".split(), check=True, capture_output=True)
    servers = [
        socketserver.ThreadingTCPServer(("127.0.0.1", 8000), Handler),
        socketserver.ThreadingTCPServer(("127.0.0.2", 8000), Handler),
        socketserver.ThreadingUnixStreamServer("/run/web.sock", Handler),
        tls_server(8443, ssl.CERT_NONE),
        tls_server(8444, ssl.CERT_REQUIRED),
    ]
    if os.fork() == 0:
        os.setsid()
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        for server in servers:
            threading.Thread(target=server.serve_forever).start()
        threading.Event().wait()


if __name__ == "__main__":
    main()
