"""Name look-ups, HTTP and TLS, as harmless and hostile programs both use them."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Self

from atena_models.scenarios.payloads import dns, tls
from atena_models.scenarios.sites import Service, Site
from atena_models.scenarios.wire.flows import Tcp, Udp
from atena_models.scenarios.wire.record import Filler, Host

BROWSERS = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/120.0 Safari/537.36",
    "Mozilla/5.0 (X11; Linux x86_64; rv:115.0) Gecko/20100101 Firefox/115.0",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_1 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
    "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0)",
)
USER_AGENTS = (*BROWSERS, "curl/8.4.0", "python-requests/2.31.0", "Go-http-client/1.1", "okhttp/4.12.0")
HTML, PLAIN = "text/html", "text/plain"
BINARY, FORM = "application/octet-stream", "application/x-www-form-urlencoded"
PROGRAMS = (BINARY, "application/x-msdownload", "application/x-msdos-program")
APPLETS = (
    BINARY,
    "application/x-shockwave-flash",
    "application/java-archive",
    "application/x-silverlight-app",
)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def query(
    site: Site,
    client: Host,
    at: float,
    name: str,
    kind: int,
    answers: Sequence[dns.Record] = (),
    flags: int | None = dns.ANSWERED,
    *,
    server: Host | None = None,
    client_port: int | None = None,
) -> float:
    """One DNS exchange, unanswered if `flags` is None. Returns when it ends."""
    dice = site.dice
    identifier, edns = dice.getrandbits(16), client.index % 3 == 0
    if client_port is None and client.stack.counts_ports and client.index % 4 == 0:
        client_port = client.stack.ports.start + 5  # old and small resolvers ask everything from one socket
    flow = Udp(client, (server or site.resolver).facing(client), 53, at, client_port)
    flow.ask(dns.message(identifier, dns.RECURSIVE_QUERY, name, kind, edns=edns))
    if flags is not None:
        flow.wait(dice.scale(2e-4, 0.08)).answer(dns.message(identifier, flags, name, kind, answers, edns))
    return flow.time


def resolve(site: Site, client: Host, service: Service, at: float) -> float:
    """Look a service up as the client's system does. Returns when the address is known."""
    dice, host = site.dice, service.host
    asker = client if site.v6_share > 0.4 else client.v4
    aliases = []
    if dice.chance(0.4):
        aliases.append((dns.CNAME, dns.encode_name(site.names.host(site.names.domain()))))
    spares = [dns.address(host.v4.address[:3] + dice.randbytes(1)) for _ in range(dice.count(1, 6) - 1)]
    done = query(site, asker, at, service.name, dns.A, [*aliases, dns.address(host.v4.address), *spares])
    if site.v6_share or client.index % 2:
        v6 = [dns.address(host.v4.twin.address)] if site.v6_share else []
        query(site, asker, at + 1e-4, service.name, dns.AAAA, aliases + v6)
    if client.index % 5 == 0:
        query(site, asker, at + 2e-4, service.name, dns.HTTPS, aliases)
    return done


class Http:
    """One HTTP/1.1 connection."""

    def __init__(self, flow: Tcp, name: str | None = None, agent: str | None = None) -> None:
        self.flow = flow.open()
        name = name or (f"[{flow.server}]" if flow.server.is_v6 else str(flow.server))
        agent = agent or USER_AGENTS[flow.client.index % len(USER_AGENTS)]
        self.headers = f"Host: {name}\r\nUser-Agent: {agent}\r\nAccept: */*\r\n"

    def get(self, path: str, headers: str = "", method: str = "GET") -> Self:
        self.flow.ask(f"{method} {path} HTTP/1.1\r\n{self.headers}{headers}\r\n".encode())
        return self

    def post(self, path: str, body: str = "", extra: int = 0, filler: int = Filler.NOISE) -> Self:
        """Send a form, or `extra` bytes of other data."""
        described = f"Content-Type: {BINARY if extra else FORM}\r\nContent-Length: {len(body) + extra}\r\n"
        self.flow.ask(f"POST {path} HTTP/1.1\r\n{self.headers}{described}\r\n{body}".encode(), extra, filler)
        return self

    def reply(
        self, status: int, size: int = 0, content: str = HTML, headers: str = "", start: bytes = b""
    ) -> Self:
        head = (
            f"HTTP/1.1 {status} {_PHRASES[status]}\r\nServer: nginx\r\nCache-Control: private\r\n{headers}"
            f"Content-Type: {content}\r\nContent-Length: {len(start) + size}\r\n\r\n"
        )
        filler = Filler.NOISE if content in PROGRAMS + APPLETS else Filler.TEXT
        self.flow.wait(self.flow.dice.scale(3e-4, 0.06)).answer(head.encode() + start, size, filler)
        return self

    def redirect(self, url: str) -> Self:
        dice = self.flow.dice
        return self.reply(dice.pick(301, 302, 302), dice.pick(0, 154), headers=f"Location: {url}\r\n")


class Tls:
    """A TLS session on an open connection."""

    def __init__(self, flow: Tcp, name: str | None, version: int | None = None) -> None:
        self.flow = flow
        dice = flow.dice
        versions = (tls.V1_3, tls.V1_2, tls.V1_3, tls.V1_2, tls.V1_3, tls.V1_3, tls.V1_0)
        self.version = version = version or versions[flow.server.index % len(versions)]
        flow.ask(tls.client_hello(dice, version, name, flow.client.index * 97 % 480))
        hello = tls.server_hello(dice, version)
        if version == tls.V1_3:
            size = 1500 + flow.server.index * 331 % 4000
            flow.answer(hello + tls.cipher_change(version, size), size).ask(
                tls.cipher_change(version, 53), 53
            )
        else:
            flow.answer(hello + tls.certificates(version, 1 + flow.server.index % 3))
            flow.ask(tls.key_exchange(version) + tls.cipher_change(version, 40), 40)
            flow.answer(tls.cipher_change(version, 40), 40)

    def send(self, is_reply: bool, size: int) -> Self:
        for sent in range(0, size, tls.LARGEST_RECORD):
            record = min(size - sent, tls.LARGEST_RECORD) + 17
            self.flow.send(is_reply, tls.header(tls.DATA, self.version, record), record).wait(self.flow.pace)
        return self

    def exchange(self, asked: int, answered: int) -> Self:
        self.send(False, asked).flow.wait(self.flow.dice.scale(3e-4, 0.08))
        return self.send(True, answered)

    def close(self) -> None:
        if self.flow.dice.chance(0.4):
            self.flow.ask(
                tls.header(tls.DATA if self.version == tls.V1_3 else tls.ALERT, self.version, 26), 26
            )
        self.flow.close()


def bytes_for(flow: Tcp, packets: float) -> int:
    """How much data an open connection moves in about so many packets."""
    return max(1, int(packets * flow.mss / (1 + 1 / flow.ack_every)))
