import numpy as np
import pytest

from atena_parsers.captures.detail import Turn, conversation, layers
from atena_parsers.derived import network_table
from atena_parsers.errors import AtenaError
from atena_parsers.table import Frame
from tests.parsers.captures.craft import Connection, datagram, pcap, read
from tests.parsers.captures.messages import MESSAGES


def test_layers_are_plain_names_and_texts():
    found = layers(Frame(1, bytes(MESSAGES["dns query"][0])))
    assert [layer.name for layer in found] == ["Ethernet", "IP", "UDP", "DNS"]
    assert ("src", "10.0.0.1") in found[1].fields
    assert ("qd[0].qname", "www.example.com.") in found[3].fields


@pytest.mark.parametrize("link_type", [1, 147])
def test_bytes_that_are_not_understood_stay_raw_and_harmless(link_type):
    (layer,) = layers(Frame(link_type, b"\x1b[2J"))
    assert (layer.name, layer.fields) == ("Raw", (("load", r"\x1b[2J"),))


def test_tcp_is_put_in_order_with_each_byte_once():
    shell, other = Connection(4444, seq=2**32 - 3), Connection(80)
    opening = shell.handshake()
    one, two, reply = shell.client(b"who"), shell.client(b"ami\n"), shell.server(b"root\n")
    table = read(pcap([*opening, two, one, other.client(b"noise"), two, reply, shell.client(b"exit\n")]))
    assert conversation(table, np.array([0])) == [
        Turn(3, True, b"whoami\n"),
        Turn(7, False, b"root\n"),
        Turn(8, True, b"exit\n"),
    ]


def test_a_gap_is_told():
    shell = Connection(4444)
    start, _, end = shell.client(b"ab"), shell.client(b"lost"), shell.client(b"cd")
    assert conversation(read(pcap([start, end])), np.arange(2)) == [
        Turn(0, True, b"ab"),
        Turn(1, True, b"cd", 4),
    ]


def test_datagrams_stay_apart_and_the_limit_holds():
    table = read(pcap([datagram(b"a", 99), datagram(b"b", 99), datagram(b"c", 99, True)]))
    assert conversation(table, np.arange(3)) == [
        Turn(0, True, b"a"),
        Turn(1, True, b"b"),
        Turn(2, False, b"c"),
    ]
    assert len(conversation(table, np.arange(3), limit=2)) == 2


def test_rows_with_no_payload_have_no_turns():
    assert conversation(read(pcap([MESSAGES["ping"][0]])), np.arange(1)) == []
    with pytest.raises(AtenaError, match="only a capture"):
        conversation(network_table(1, {}), np.arange(1))
