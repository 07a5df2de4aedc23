"""Three loopback servers, which end by themselves after a minute."""

import http.server
import os
import ssl
import threading
import time


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


def listen(port, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{name}.crt", f"{name}.key")
    server = http.server.HTTPServer(("127.0.0.1", port), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    return server, context


mutual, curve, older = listen(18441, "rsa"), listen(18442, "p521"), listen(18443, "rsa")
mutual[1].verify_mode = ssl.CERT_REQUIRED
mutual[1].load_verify_locations("rsa.crt")
older[1].maximum_version = ssl.TLSVersion.TLSv1_2
older[1].set_ciphers("ECDHE-RSA-AES256-SHA384")
if os.fork() == 0:
    os.setsid()
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    for server, _ in (mutual, curve, older):
        threading.Thread(target=server.serve_forever, daemon=True).start()
    time.sleep(60)
else:
    time.sleep(1)
