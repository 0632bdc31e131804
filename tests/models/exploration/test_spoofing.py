from atena_models.words.part import Part
from atena_models.words.parties import leading_parties
from atena_models.words.spoofing import spoof_in
from tests.tables import packets_table

VICTIM, SERVER, FORGER = "02:00:00:00:00:01", "02:00:00:00:00:02", "02:00:00:00:00:66"
EXCHANGE = [
    ("10.0.0.1", VICTIM, "10.0.0.2", SERVER, "TCP"),
    ("10.0.0.2", SERVER, "10.0.0.1", VICTIM, "TCP"),
]


def spoof_among(packets, **others):
    columns = zip(
        ("src_ip", "src_mac", "dst_ip", "dst_mac", "transport"), zip(*packets, strict=True), strict=True
    )
    table = packets_table(**{name: list(values) for name, values in columns}, **others)
    return spoof_in(Part(table, table.rows))


def test_a_forger_is_the_mac_that_never_gets_the_replies():
    spoof = spoof_among([*EXCHANGE * 5, *[("10.0.0.1", FORGER, "10.0.0.2", SERVER, "TCP")] * 3])
    assert spoof.parties == (FORGER,)
    assert str(spoof.story).startswith(f"{FORGER} sent 3 packets to 10.0.0.2 as 10.0.0.1")


def test_an_honest_exchange_has_no_forger():
    assert spoof_among(EXCHANGE * 5) is None


def test_a_false_arp_claim_is_told_before_the_packets_that_it_diverts():
    claims = [("10.0.0.2", mac, "10.0.0.1", VICTIM, "ARP") for mac in (SERVER, FORGER, FORGER)]
    spoof = spoof_among([*EXCHANGE, *claims, ("10.0.0.1", FORGER, "10.0.0.2", SERVER, "TCP")])
    assert str(spoof.story).startswith(f"{FORGER} claimed 10.0.0.2 in 2 ARP packets")


def test_forged_addresses_that_nobody_answers_are_counted_too():
    flood = [(f"192.0.2.{n}", FORGER, "10.0.0.2", SERVER, "TCP") for n in range(6)]
    spoof = spoof_among([*flood, ("10.0.0.2", SERVER, "192.0.2.0", VICTIM, "TCP")])
    assert spoof.story.deed.startswith(f"{FORGER} sent 6 packets to 10.0.0.2 as 6 addresses")


def test_the_victim_of_a_forged_broadcast_is_the_host_that_gets_the_replies():
    spoof = spoof_among([*EXCHANGE, ("10.0.0.1", FORGER, "10.0.0.255", "ff:ff:ff:ff:ff:ff", "ICMP")])
    assert spoof.victims.texts().to_pylist() == ["10.0.0.1"]


def test_a_hijacked_connection_is_not_said_to_have_accepted_the_forgery():
    forged = ("10.0.0.1", FORGER, "10.0.0.2", SERVER, "TCP")
    spoof = spoof_among([*EXCHANGE, forged], stream=[0] * 3, event=["SYN", "SYN-ACK", "data"])
    assert str(spoof.story) == f"{FORGER} sent 1 packet to 10.0.0.2 as 10.0.0.1"


def test_what_the_victim_does_next_is_a_story_of_its_own():
    forged = ("10.0.0.2", FORGER, "10.0.0.1", VICTIM, "UDP")
    spoof = spoof_among([forged, *EXCHANGE], stream=[1, 0, 0], event=["DNS response", "SYN", "SYN-ACK"])
    assert spoof.story.outcome == ""
    assert str(spoof.sequel).startswith("10.0.0.1 tried 1 TCP connection to 10.0.0.2")


def test_a_broadcast_or_an_unset_address_is_nobody_to_blame():
    table = packets_table(src_ip=["0.0.0.0"] * 4, dst_ip=["255.255.255.255"] * 4)
    assert leading_parties(Part(table, table.rows)) == (None, None)


def test_a_spoofers_own_address_is_known_where_only_arp_rows_have_macs():
    claims = [(address, FORGER, "10.0.0.1", VICTIM, "ARP") for address in ("10.0.0.66", "10.0.0.2")]
    browsing = [(address, None, "192.0.2.1", None, "TCP") for address in ("10.0.0.66", "10.0.0.2")]
    spoof = spoof_among([("10.0.0.2", SERVER, "10.0.0.1", VICTIM, "ARP"), *claims, *browsing])
    assert spoof.parties == (FORGER, "10.0.0.66")
