"""FTP, Telnet and SSH."""

from collections.abc import Sequence

from atena_models.scenarios.logins.login import Attempt, Use, penalty, say
from atena_models.scenarios.sessions import bytes_for
from atena_models.scenarios.sites import Site
from atena_models.scenarios.wire.flows import Tcp
from atena_models.scenarios.wire.record import Budget, Filler


def ftp(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    flow.open().answer(b"220 FTP server ready.\r\n")
    for attempt in attempts:
        say(flow, f"USER {attempt.user}", f"331 Password required for {attempt.user}.")
        verdict = "230 Login successful." if attempt.accepted else "530 Login incorrect."
        say(flow, f"PASS {attempt.password}", verdict, penalty(flow, attempt))

    def use(budget: Budget) -> None:
        say(flow, "SYST", "215 UNIX Type: L8")
        say(flow, "PWD", '257 "/" is the current directory')
        for _ in range(site.dice.count(1, 6)):
            if budget:
                flow.wait(site.dice.scale(0.1, 3))
                ftp_transfer(site, flow, site.dice.count(1, budget.left), uploads=site.dice.chance(0.3))
        say(flow, "QUIT", "221 Goodbye.")

    return use


def ftp_transfer(site: Site, control: Tcp, packets: int, uploads: bool) -> None:
    port = site.dice.between(49152, 65000)
    is_active = control.client_port % 3 == 0  # then the server opens each data connection
    if is_active:
        say(
            control,
            f"EPRT |{1 + control.client.is_v6}|{control.client}|{port}|",
            "200 EPRT command successful.",
        )
        source_port = 20 if control.port == 21 else None
        data = Tcp(control.server, control.client, port, control.time, source_port).open()
    else:
        say(control, "EPSV", f"229 Entering Extended Passive Mode (|||{port}|)")
        data = Tcp(control.client, control.server, port, control.time).open()
    name = f"{site.names.word()}.{site.dice.pick('zip', 'csv', 'tar.gz', 'pdf', '7z')}"
    say(control, f"{'STOR' if uploads else 'RETR'} {name}", "150 Opening BINARY mode data connection.")
    data.time = max(data.time, control.time)
    is_reply = uploads == is_active
    control.time = data.send(is_reply, b"", bytes_for(data, packets)).finish(is_reply).time
    control.answer(b"226 Transfer complete.\r\n")


def telnet(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    flow.open().answer(b"\xff\xfd\x18\xff\xfb\1").ask(b"\xff\xfc\x18\xff\xfd\1").answer(b"login: ")
    for attempt in attempts:
        flow.ask(f"{attempt.user}\r\n".encode()).answer(b"Password: ")
        verdict = "Welcome\r\n$ " if attempt.accepted else "Login incorrect\r\nlogin: "
        flow.ask(f"{attempt.password}\r\n".encode()).wait(penalty(flow, attempt)).answer(verdict.encode())
    return lambda budget: _type(flow, budget, 1, Filler.TEXT)


def _type(flow: Tcp, budget: Budget, key_size: int, filler: Filler) -> None:
    """Keys that are echoed one by one, and now and then a screenful."""
    dice = flow.dice
    for _ in range(budget.total // 2):
        flow.wait(dice.scale(0.05, 0.5)).ask(b"", key_size, filler).answer(b"", key_size, filler)
        if dice.chance(0.1):
            flow.answer(b"", dice.count(60, 4000), filler).wait(dice.scale(0.5, 8))
        if not budget:
            return


def _ssh_packet(payload: bytes) -> bytes:
    padding = 4 + -(len(payload) + 9) % 8
    return (len(payload) + padding + 1).to_bytes(4) + padding.to_bytes() + payload + bytes(padding)


def _ssh_strings(*strings: bytes) -> bytes:
    return b"".join(len(string).to_bytes(4) + string for string in strings)


_SSH_CIPHERS = b"chacha20-poly1305@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr,aes128-gcm@openssh.com"
_SSH_MACS = b"umac-128-etm@openssh.com,hmac-sha2-256-etm@openssh.com,hmac-sha2-256,hmac-sha2-512,hmac-sha1"
_SSH_OFFER = _ssh_strings(
    b"curve25519-sha256,ecdh-sha2-nistp256,diffie-hellman-group14-sha256",
    b"ssh-ed25519,rsa-sha2-512",
    *(_SSH_CIPHERS, _SSH_CIPHERS, _SSH_MACS, _SSH_MACS, b"none", b"none", b"", b""),
)
_SSH_CLIENTS = (b"OpenSSH_9.2", b"libssh_0.9.6", b"PuTTY_Release_0.78", b"paramiko_3.3.1", b"Go")


def ssh(site: Site, flow: Tcp, attempts: Sequence[Attempt]) -> Use:
    dice = site.dice
    flow.open().ask(b"SSH-2.0-%b\r\n" % _SSH_CLIENTS[flow.client.index % 5]).answer(
        b"SSH-2.0-OpenSSH_8.9\r\n"
    )
    for is_reply in (False, True):
        flow.send(is_reply, _ssh_packet(b"\x14" + dice.randbytes(16) + _SSH_OFFER + bytes(5)))
    key, signature = (_ssh_strings(b"ssh-ed25519", dice.randbytes(size)) for size in (32, 64))
    flow.ask(_ssh_packet(b"\x1e" + _ssh_strings(dice.randbytes(32))))
    flow.answer(
        _ssh_packet(b"\x1f" + _ssh_strings(key, dice.randbytes(32), signature)) + _ssh_packet(b"\x15")
    )
    flow.ask(_ssh_packet(b"\x15")).ask(b"", 44).answer(b"", 44)
    for attempt in attempts:
        flow.ask(b"", 84).wait(penalty(flow, attempt)).answer(b"", 28 if attempt.accepted else 52)

    def use(budget: Budget) -> None:
        flow.ask(b"", 112).answer(b"", 628)
        if budget.total > 500 or dice.chance(0.3):
            flow.send(dice.chance(0.6), b"", bytes_for(flow, budget.total))
        else:
            _type(flow, budget, 36, Filler.NOISE)

    return use
