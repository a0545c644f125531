"""deploy/nginx.conf in a real nginx, with only its addresses and paths changed."""

import json
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.processes import eventually, free_port, running
from tests.support.programs import program
from tests.support.spec import ROOT

# As a machine may have it: logs that take everything, and another site that comes first.
MAIN = """
daemon off; master_process off; pid pid; error_log error.log info; events {}
http {
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp; access_log access.log;
    underscores_in_headers on;
    set_real_ip_from 127.0.0.1; real_ip_header X-Forwarded-For;
    server {
        listen 127.0.0.1:TLS_PORT; server_name other.test; return 204;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    }
    include site.conf;
}
"""


class Nginx(NamedTuple):
    url: str
    tls_port: int
    folder: Path

    def logged(self, path):
        lines = (self.folder / "vingtun.log").read_text().splitlines()
        return [entry for entry in map(json.loads, lines) if entry["path"] == path]

    def send(self, request, tls=False, port=None):
        """The status that these very characters get. A client's library would tidy them."""
        port = port or (self.tls_port if tls else urlsplit(self.url).port)
        link = socket.create_connection(("127.0.0.1", port), timeout=30)
        if tls:
            trust = ssl.create_default_context(cafile=self.folder / "certificate.pem")
            link = trust.wrap_socket(link, server_hostname="127.0.0.1")
        with link, link.makefile("rb") as answer:
            link.sendall(request.encode())
            return int(answer.readline().split()[1])


def write_site(folder, changes, tls_port):
    site = (ROOT / "deploy/nginx.conf").read_text()
    for old, new in changes.items():
        assert old in site
        site = site.replace(old, str(new))
    (folder / "site.conf").write_text(site)
    (folder / "nginx.conf").write_text(MAIN.replace("TLS_PORT", str(tls_port)))


def write_certificate(folder):
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    command = (program("openssl"), *request.split())
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@contextmanager
def nginx_before(ports, folder):
    """It also listens without TLS, for the tests' usual clients."""
    plain, tls = free_port(), free_port()
    changes = {
        "listen 443": f"listen 127.0.0.1:{plain}; listen 127.0.0.1:{tls}",
        ":8001 ": f":{ports[0]} ",
        ":8002 ": f":{ports[1]} ",
        "/etc/ssl/vingtun": folder,
        "/var/log/nginx": folder,
    }
    write_site(folder, changes, tls)
    write_certificate(folder)
    with running((program("nginx"), "-p", folder, "-c", "nginx.conf")):
        eventually((folder / "pid").exists)
        yield Nginx(f"http://127.0.0.1:{plain}", tls, folder)
