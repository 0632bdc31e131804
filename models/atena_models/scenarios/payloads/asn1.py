"""Just enough DER for certificates, Kerberos, LDAP and SNMP."""


def tagged(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    size = len(body)
    width = (size.bit_length() + 7) // 8
    length = size.to_bytes() if size < 128 else (0x80 | width).to_bytes() + size.to_bytes(width)
    return tag.to_bytes() + length + body


def sequence(*parts: bytes) -> bytes:
    return tagged(0x30, *parts)


def integer(value: int) -> bytes:
    return tagged(2, value.to_bytes(value.bit_length() // 8 + 1))


def octets(data: bytes) -> bytes:
    return tagged(4, data)


def fields(numbered: dict[int, bytes]) -> bytes:
    """A sequence whose members carry context tags."""
    return sequence(*(tagged(0xA0 + number, value) for number, value in numbered.items()))
