"""Summaries of DNS and its local relatives."""

from contextlib import suppress

from atena_parsers.captures.summaries.wording import field, ipv4_text, ipv6_text, number, text_of

# fmt: off
_TYPES = {
    1: "A", 2: "NS", 5: "CNAME", 6: "SOA", 10: "NULL", 12: "PTR", 13: "HINFO", 15: "MX", 16: "TXT",
    28: "AAAA", 33: "SRV", 35: "NAPTR", 41: "OPT", 43: "DS", 46: "RRSIG", 47: "NSEC", 48: "DNSKEY",
    50: "NSEC3", 64: "SVCB", 65: "HTTPS", 249: "TKEY", 250: "TSIG", 251: "IXFR", 252: "AXFR", 255: "ANY",
    257: "CAA",
}
_OPERATIONS = {
    0: "Standard query", 1: "Inverse query", 2: "Server status request", 4: "Zone change notification",
    5: "Dynamic update",
}
_ERRORS = {1: "Format error", 2: "Server failure", 3: "No such name", 4: "Not implemented", 5: "Refused"}
_NETBIOS_OPERATIONS = {0: "Name query", 5: "Registration", 6: "Release", 8: "Refresh", 9: "Refresh"}
# fmt: on
_NAME_OFFSETS = {2: 0, 5: 0, 6: 0, 12: 0, 15: 2, 33: 6}  # where a record's data holds a name
_MOST_RECORDS, _MOST_LABELS = 16, 128


def _name(message: bytes, at: int) -> tuple[str, int]:
    """The name there, and where it ends."""
    labels, end = [], 0
    for _ in range(_MOST_LABELS):
        length = message[at]
        if length >= 0xC0:
            end, at = end or at + 2, (length & 0x3F) << 8 | message[at + 1]
        elif length:
            labels.append(message[at + 1 : at + 1 + length])
            at += 1 + length
        else:
            return text_of(b".".join(labels)) or "<Root>", end or at + 1
    raise IndexError(at)


def _record_data(message: bytes, kind: int, at: int, size: int) -> list[str]:
    if kind == 1:
        return [ipv4_text(message, at)]
    if kind == 28:
        return [ipv6_text(message, at)]
    if kind in _NAME_OFFSETS:
        return [_name(message, at + _NAME_OFFSETS[kind])[0]]
    if kind == 16 and size > 1:
        return [text_of(message[at + 1 : at + 1 + message[at]])]
    return []


def dns(message: bytes) -> str:
    flags, questions, answers = number(message, 2), number(message, 4), number(message, 6)
    words = [_OPERATIONS.get(flags >> 11 & 0x0F, "Unknown operation")]
    words += ["response"] * (flags >> 15) + [f"0x{message[:2].hex()}"]
    if flags >> 15 and flags & 0x0F:
        words.append(_ERRORS.get(flags & 0x0F, f"Error {flags & 0x0F}"))
    at = 12
    with suppress(IndexError):  # a message that is cut short still shows its start
        for index in range(min(questions + answers + number(message, 8), _MOST_RECORDS)):
            name, at = _name(message, at)
            kind = number(message, at)
            words.append(_TYPES.get(kind) or f"Unknown ({kind})")
            if index < questions:
                words.append(name)
                at += 4
            else:
                size = number(message, at + 8)
                words += _record_data(message, kind, at + 10, size)
                at += 10 + size
    return " ".join(words)


def netbios_name(encoded: bytes) -> str:
    """Each byte is spelt as two letters from A to P. The last names the service."""
    name = bytes((encoded[at] - 65 << 4 | encoded[at + 1] - 65) & 0xFF for at in range(0, 32, 2))
    return f"{text_of(name[:15].rstrip(bytes(1) + b' '))}<{name[15]:02x}>"


def nbns(message: bytes) -> str:
    flags = number(message, 2)
    operation = _NETBIOS_OPERATIONS.get(flags >> 11 & 0x0F, "Operation") + " response" * (flags >> 15)
    is_status = number(message, 46) == 0x21
    summary = f"{operation} {'NBSTAT' if is_status else 'NB'} {netbios_name(field(message, 13, 32))}"
    has_address = flags >> 15 and not is_status and len(message) >= 62
    return f"{summary} {ipv4_text(message, 58)}" if has_address else summary


def netbios_datagram(message: bytes) -> str:
    return f"Datagram from {netbios_name(field(message, 15, 32))} to {netbios_name(field(message, 49, 32))}"
