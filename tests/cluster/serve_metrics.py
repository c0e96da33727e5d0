#!/usr/bin/env python3
"""Serves `sclass metrics` on a free port of loopback, whose address it prints."""
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        done = subprocess.run(["sclass", "metrics"], stdout=subprocess.PIPE, check=False)
        self.send_response(500 if done.returncode else 200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write(done.stdout)


server = HTTPServer(("127.0.0.1", 0), Handler)
print(f"127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
