"""SMB2, Kerberos, LDAP, DCE/RPC and the start of RDP."""

import struct
from functools import lru_cache

from atena_models.scenarios.dice import Dice
from atena_models.scenarios.payloads.asn1 import fields, integer, octets, sequence, tagged
from atena_models.scenarios.wire.flows import Tcp

LOGON_FAILURE, ACCESS_DENIED, NOT_FOUND, _MORE_PROCESSING = 0xC000006D, 0xC0000022, 0xC0000034, 0xC0000016
PRINCIPAL_UNKNOWN, PREAUTH_FAILED, PREAUTH_REQUIRED = 6, 24, 25
AS, TGS = 10, 12
RDP_REQUEST = bytes.fromhex("030000130ee000000000000100080003000000")
RDP_CONFIRM = bytes.fromhex("030000130ed000001234000200080002000000")
_NEGOTIATE, _SESSION_SETUP, _TREE_CONNECT, _CREATE, _CLOSE, _READ, _WRITE = 0, 1, 3, 5, 6, 8, 9
_ERROR_BODY = b"\x09" + bytes(8)
_LARGEST_BLOCK = 65536


class Smb:
    """An SMB2 client on a new connection."""

    def __init__(self, flow: Tcp) -> None:
        self.flow = flow.open()
        self._message_id = self._session = self._tree = 0
        self._file = bytes(16)
        offer = struct.pack("<HHHHI16sQHH", 36, 2, 1, 0, 0, flow.dice.randbytes(16), 0, 0x0202, 0x0210)
        choice = struct.pack(
            "<HHHH16sIIII16xHHI", 65, 1, 0x0210, 0, bytes(16), 0, *[_LARGEST_BLOCK] * 3, 128, 0, 0
        )
        self._call(_NEGOTIATE, offer, choice)

    def log_in(self, user: str, accepted: bool) -> None:
        flags = 0x00088205
        hello = b"NTLMSSP\0" + struct.pack("<II16x", 1, flags)
        challenge = b"NTLMSSP\0" + struct.pack("<IHHII8s16x", 2, 0, 0, 48, flags, self.flow.dice.randbytes(8))
        self._call(_SESSION_SETUP, _setup(hello), _setup_reply(challenge), _MORE_PROCESSING)
        name = user.encode("utf-16-le")
        places = [(0, 64), (24, 64), (0, 88), (len(name), 88), (0, 88 + len(name)), (0, 88 + len(name))]
        proof = b"NTLMSSP\0\3\0\0\0" + b"".join(struct.pack("<HHI", size, size, at) for size, at in places)
        proof += struct.pack("<I", flags) + self.flow.dice.randbytes(24) + name
        self._session = self.flow.dice.getrandbits(46)
        self._call(_SESSION_SETUP, _setup(proof), _setup_reply(b""), 0 if accepted else LOGON_FAILURE)

    def mount(self, share: str, status: int = 0) -> None:
        path = f"\\\\{self.flow.server}\\{share}".encode("utf-16-le")
        self._tree += 1
        reply = struct.pack("<HBBIII", 16, 1, 0, 0, 0, 0x1F01FF)
        self._call(_TREE_CONNECT, struct.pack("<4H", 9, 0, 72, len(path)) + path, reply, status)

    def open(self, name: str, status: int = 0) -> None:
        path = name.encode("utf-16-le")
        self._file = self.flow.dice.randbytes(16)
        request = struct.pack("<HxxI16xIIIIIHH8x", 57, 2, 0x12019F, 0x80, 3, 3, 0x40, 120, len(path)) + path
        self._call(_CREATE, request, struct.pack("<HxxI48xI4x16s8x", 89, 1, 0x20, self._file), status)

    def transfer(self, name: str, size: int, writes: bool) -> None:
        self.open(name)
        for offset in range(0, size, _LARGEST_BLOCK):
            block = min(size - offset, _LARGEST_BLOCK)
            if writes:
                self._send(
                    False, _WRITE, struct.pack("<HHIQ16s16x", 49, 112, block, offset, self._file), 0, block
                )
                self._send(True, _WRITE, struct.pack("<HxxI8x", 17, block))
            else:
                self._send(False, _READ, struct.pack("<HxxIQ16s17x", 49, block, offset, self._file))
                self._send(True, _READ, struct.pack("<HBxI8x", 17, 80, block), 0, block)
        self._call(_CLOSE, struct.pack("<H6x16s", 24, self._file), struct.pack("<H58x", 60))

    def _call(self, command: int, request: bytes, reply: bytes, status: int = 0) -> None:
        self._send(False, command, request)
        self._send(True, command, reply if status in (0, _MORE_PROCESSING) else _ERROR_BODY, status)

    def _send(self, is_reply: bool, command: int, body: bytes, status: int = 0, extra: int = 0) -> None:
        header = struct.pack("<4sHHIHHII", b"\xfeSMB", 64, 1, status, command, 1, is_reply, 0)
        header += struct.pack("<QIIQ16x", self._message_id, 0, self._tree, self._session)
        self.flow.send(is_reply, (64 + len(body) + extra).to_bytes(4) + header + body, extra)
        self._message_id += is_reply


def _setup(token: bytes) -> bytes:
    return struct.pack("<HBBIIHHQ", 25, 0, 1, 0, 0, 88, len(token), 0) + token


def _setup_reply(token: bytes) -> bytes:
    return struct.pack("<4H", 9, 0, 72, len(token)) + token


def _string(text: str) -> bytes:
    return tagged(0x1B, text.encode())


@lru_cache(maxsize=64)
def _principal(*parts: str) -> bytes:
    return fields({0: integer(len(parts)), 1: sequence(*map(_string, parts))})


def _sealed(dice: Dice, size: int) -> bytes:
    return fields({0: integer(18), 2: octets(dice.randbytes(size))})


_SOME_TIME = tagged(0x18, b"20370913024805Z")


def kerberos_request(dice: Dice, kind: int, realm: str, user: str, with_proof: bool) -> bytes:
    body = {0: tagged(3, b"\0\x40\x81\0\x10"), 1: _principal(user), 2: _string(realm)}
    body |= {3: _principal("krbtgt", realm), 5: _SOME_TIME, 7: integer(dice.getrandbits(30))}
    body |= {8: sequence(integer(18), integer(17), integer(23))}
    proof = {3: sequence(fields({1: integer(2), 2: octets(_sealed(dice, 56))}))} if with_proof else {}
    return tagged(0x60 + kind, fields({1: integer(5), 2: integer(kind), **proof, 4: fields(body)}))


def kerberos_ticket(dice: Dice, kind: int, realm: str, user: str) -> bytes:
    ticket = fields({0: integer(5), 1: _string(realm), 2: _principal("krbtgt", realm), 3: _sealed(dice, 800)})
    reply = {0: integer(5), 1: integer(kind + 1), 3: _string(realm), 4: _principal(user)}
    return tagged(0x61 + kind, fields(reply | {5: tagged(0x61, ticket), 6: _sealed(dice, 260)}))


@lru_cache(maxsize=64)
def kerberos_error(realm: str, code: int) -> bytes:
    error = {0: integer(5), 1: integer(30), 4: _SOME_TIME, 5: integer(0), 6: integer(code)}
    return tagged(0x7E, fields(error | {9: _string(realm), 10: _principal("krbtgt", realm)}))


def ldap_bind(user: str, password: str) -> bytes:
    return sequence(
        integer(1), tagged(0x60, integer(3), octets(user.encode()), tagged(0x80, password.encode()))
    )


def ldap_search(number: int, base: str) -> bytes:
    limits = bytes.fromhex("0a01020a0100020100020100010100")
    return sequence(
        integer(number), tagged(0x63, octets(base.encode()), limits, tagged(0x87, b"cn"), sequence())
    )


def ldap_entry(number: int, name: str, value: str) -> bytes:
    attribute = sequence(octets(b"description"), tagged(0x31, octets(value.encode())))
    return sequence(integer(number), tagged(0x64, octets(name.encode()), sequence(attribute)))


def ldap_result(number: int, code: int) -> bytes:
    """The answer to a bind, which is message 1, or the end of a search."""
    operation = 0x61 if number == 1 else 0x65
    return sequence(
        integer(number), tagged(operation, tagged(0x0A, code.to_bytes()), octets(b""), octets(b""))
    )


def rpc_bind(flow: Tcp) -> None:
    syntax = bytes.fromhex("045d888aeb1cc9119fe808002b10486002000000")
    sizes = struct.pack("<HHI", 4280, 4280, 0)
    offer = sizes + struct.pack("<IHH16sI", 1, 0, 1, flow.dice.randbytes(16), 1) + syntax
    flow.ask(_rpc(11, offer)).answer(_rpc(12, sizes + b"\4\x00135\0\0\0\1\0\0\0" + bytes(4) + syntax))


def rpc_call(flow: Tcp, asked: int, answered: int | None) -> None:
    """A remote procedure call. With None for the answer's size, there is none."""
    flow.ask(_rpc(0, struct.pack("<IHH", asked, 0, flow.dice.between(0, 40)), asked), asked)
    if answered is not None:
        flow.answer(_rpc(2, struct.pack("<I4x", answered), answered), answered)


def _rpc(kind: int, body: bytes, extra: int = 0) -> bytes:
    return struct.pack("<4BIHHI", 5, 0, kind, 3, 0x10, 16 + len(body) + extra, 0, 1) + body
