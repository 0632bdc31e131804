"""Ports, from numbers and from the names of services."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from atena_parsers.logs.values.numbers import Comma, counts

# Wireshark and Argus can print names for ports. These are the ones that an analyst is likely to meet.
SERVICES = {
    "ftp-data": 20, "ftp": 21, "ssh": 22, "telnet": 23, "smtp": 25, "domain": 53, "bootps": 67, "bootpc": 68,
    "tftp": 69, "http": 80, "www": 80, "kerberos": 88, "pop3": 110, "ntp": 123, "epmap": 135,
    "netbios-ns": 137, "netbios-dgm": 138, "netbios-ssn": 139, "imap": 143, "snmp": 161, "ldap": 389,
    "https": 443, "microsoft-ds": 445, "imaps": 993, "pop3s": 995, "ssdp": 1900, "mysql": 3306,
    "ms-wbt-server": 3389, "mdns": 5353, "llmnr": 5355, "http-alt": 8080,
}  # fmt: skip


def port_numbers(texts: pa.Array, comma: Comma = Comma.LIST) -> pa.Array:
    """From `443`, `443.0`, `https` or `https(443)`. Any other text is null."""
    numbers = counts(texts, comma)
    if numbers.null_count > texts.null_count:
        bracketed = pc.struct_field(pc.extract_regex(texts, r"\((?P<port>\d{1,5})\)$"), "port")
        named = pa.array(SERVICES.values()).take(
            pc.index_in(pc.ascii_lower(texts), pa.array(SERVICES.keys()))
        )
        numbers = pc.coalesce(numbers, bracketed.cast(pa.int64()), named)
    return pc.if_else(np.asarray(numbers.fill_null(0)) < 1 << 16, numbers, None)
