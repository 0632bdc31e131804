"""The small datagrams of a local network, and of calls."""

import struct

from atena_models.scenarios.dice import Dice
from atena_models.scenarios.payloads.asn1 import integer, octets, sequence, tagged

DISCOVER, OFFER, REQUEST, ACKNOWLEDGE = 1, 2, 3, 5
BINDING, ALLOCATE, SUCCESS = 0x0001, 0x0003, 0x0100
SSDP_TARGETS = ("ssdp:all", "upnp:rootdevice", "urn:dial-multiscreen-org:service:dial:1")


def dhcp(kind: int, transaction: int, mac: bytes, lease: bytes = bytes(4), router: bytes = b"") -> bytes:
    is_reply = kind in (OFFER, ACKNOWLEDGE)
    fixed = struct.pack("!4BI8x4s8x16s192x", 1 + is_reply, 1, 6, 0, transaction, lease * is_reply, mac)
    options = b"\x63\x82\x53\x63\x35\1" + kind.to_bytes()
    if is_reply:
        options += b"\x36\4%b\3\4%b\6\4%b\1\4\xff\xff\xff\0\x33\4\0\1\x51\x80" % (router, router, router)
    elif kind == REQUEST:
        options += b"\x32\4" + lease
    return (fixed + options + b"\xff").ljust(300, b"\0")


def ntp(dice: Dice, is_reply: bool) -> bytes:
    return (b"\x24\2\6\xe9" if is_reply else b"\x23\0\6\xec") + bytes(36) + b"\xe6" + dice.randbytes(7)


def stun(kind: int, transaction: bytes, user: bytes = b"") -> bytes:
    attribute = struct.pack("!HH", 6, len(user)) + user if user else b"\0\x20\0\x08\0\1" + transaction[:6]
    return struct.pack("!HHI", kind, len(attribute), 0x2112A442) + transaction + attribute


def ssdp_search(target: str) -> bytes:
    return f'M-SEARCH * HTTP/1.1\r\nMAN: "ssdp:discover"\r\nST: {target}\r\n\r\n'.encode()


def ssdp_notice(start: str, address: str, identity: str) -> bytes:
    return f"{start}\r\nLOCATION: http://{address}:49152/device.xml\r\nUSN: uuid:{identity}\r\n\r\n".encode()


def snmp(is_reply: bool, request: int, index: int) -> bytes:
    variable = sequence(
        tagged(6, b"\x2b\6\1\2\1\2\2\1\x0a" + bytes([index % 128])), integer(request) if is_reply else b"\5\0"
    )
    operation = tagged(
        0xA2 if is_reply else 0xA0, integer(request), integer(0), integer(0), sequence(variable)
    )
    return sequence(integer(1), octets(b"public"), operation)


def spanning_tree(mac: bytes) -> bytes:
    bridge = b"\x80\0" + mac
    return b"\x42\x42\3" + bytes(5) + bridge + bytes(4) + bridge + b"\x80\1\0\0\x14\0\2\0\x0f\0"


def modbus_read(registers: int) -> tuple[bytes, bytes]:
    """A request for some holding registers, and its reply."""
    values = bytes(2 * registers)
    request = struct.pack("!3H2B2H", 1, 0, 6, 1, 3, 0, registers)
    return request, struct.pack("!3H3B", 1, 0, 3 + len(values), 1, 3, len(values)) + values
