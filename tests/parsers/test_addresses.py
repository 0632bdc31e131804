import socket

import numpy as np
import pyarrow as pa
from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6

from atena_parsers.addresses import NOT_AN_ADDRESS, address_keys, ipv6_texts, key_bytes
from tests.parsers.captures.craft import ether, pcap, read


def test_ipv6_is_written_and_read_as_the_system_does_for_every_pattern_of_zeros():
    zeros = np.unpackbits(np.arange(256, dtype=np.uint8)).reshape(-1, 8)
    groups = np.concatenate([zeros * np.uint16(value) for value in (1, 0xAB0, 0xFFFF)])
    packed = groups.astype(">u2").view(np.uint8)
    texts = ipv6_texts(packed)
    assert texts.to_pylist() == [socket.inet_ntop(socket.AF_INET6, row.tobytes()) for row in packed]
    assert (key_bytes(address_keys(texts))[:, 1:] == packed).all()


def test_what_is_no_address_sorts_last():
    keys = address_keys(pa.array(["02:00:00:00:00:01", "a.example", None, "::\0", "1.2.3", "fe80::1%eth0"]))
    assert key_bytes(keys)[:, 0].tolist() == [NOT_AN_ADDRESS] * 5 + [6]


def test_a_capture_hands_over_the_keys_of_its_texts():
    frames = [ether() / IPv6(src="fe80::1", dst="2001:db8::"), ether() / IP(src="10.0.0.9", dst="9.0.0.0")]
    dictionary = read(pcap(frames)).column("src_ip").dictionary
    assert (dictionary.address_keys == address_keys(dictionary.values)).all()
    assert dictionary.values.take(np.argsort(dictionary.ranks)).to_pylist() == [
        None,
        *("9.0.0.0", "10.0.0.9", "2001:db8::", "fe80::1"),
    ]
