from dataclasses import replace

import pytest

from atena_parsers.errors import AtenaError
from atena_tui.drills.answers import Answer, Event, Key
from atena_tui.drills.hosts import Hosts, spelled
from atena_tui.drills.scoring import mark, total
from tests.tables import packets_table

ROUTER, LAPTOP = "02:00:00:00:00:01", "02:00:00:00:00:aa"
SWEPT = [f"10.0.1.{n}" for n in range(1, 41)]
ROWS = [
    *((LAPTOP, "10.0.0.9", address) for address in SWEPT),
    (ROUTER, "198.51.100.1", "10.0.0.5"),
    (ROUTER, "198.51.100.2", "10.0.0.6"),
    (ROUTER, "2001:db8::1", "2001:db8::2"),
]
HOSTS = Hosts(
    packets_table(
        **dict(zip(("src_mac", "src_ip", "dst_ip"), map(list, zip(*ROWS, strict=True)), strict=True))
    )
)
EVENTS = Event("scan", 100), Event("exploit", 150), Event("call-back", 150.01), Event("download", 190)
KEY = Key(("exploit",), (("10.0.0.9",),), (("10.0.1.1",), ("10.0.1.2",)), 100, 200, "succeeded", EVENTS)
SWEEP = Key(("ping_sweep",), (("10.0.0.9",),), (("10.0.1.0/24",),))


def marks(key=KEY, **changes):
    return mark(replace(key.answer, **changes), key, HOSTS)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("010.000.000.009", "10.0.0.9"),
        ("10[.]0[.]0[.]9", "10.0.0.9"),
        ("10.0.0.9:445", "10.0.0.9"),
        ("10.0.0.9/32", "10.0.0.9"),
        ("::FFFF:10.0.0.9", "10.0.0.9"),
        ("[2001:DB8:0::0001]:443", "2001:db8::1"),
        ("02-00-00-00-00-AA", LAPTOP),
        ("0200.0000.00aa", LAPTOP),
        ("10.0.1.*", "10.0.1.0/24"),
        ("10.0.1.7/255.255.255.0", "10.0.1.0/24"),
        ("10.0.1.1-40", "10.0.1.1-10.0.1.40"),
        ("Web-01.Example", "web-01.example"),
        ("Spoofed", "forged"),
    ],
)
def test_equivalent_spellings(typed, meant):
    assert spelled(typed) == meant


def test_a_typed_list_is_split_and_a_slip_is_refused():
    assert HOSTS.read("10.0.0.9, 10.0.1.1 - 3 and 10.0.0.9") == ("10.0.0.9", "10.0.1.1-10.0.1.3")
    for slip in ("10.0.0.99", "172.16.0.0/12", "10.0.1.9-1", "10.0.0.9-::1", "/", "-"):
        with pytest.raises(AtenaError, match="nowhere in the data"):
            HOSTS.read(slip)


@pytest.mark.parametrize(
    ("changes", "question", "credit"),
    [
        ({"kind": "password_guessing"}, "kind", 0.5),
        ({"kind": "syn_flood"}, "kind", 0),
        ({"kind": "other"}, "kind", 0),
        ({"attackers": (LAPTOP,)}, "attackers", 1),
        ({"attackers": (LAPTOP, "10.0.0.9")}, "attackers", 1),
        ({"attackers": ("10.0.0.9", "10.0.0.5")}, "attackers", 0.5),
        ({"attackers": ("10.0.0.9", "10.0.0.5", "10.0.0.6")}, "attackers", 0),
        ({"attackers": (), "victims": ("10.0.0.9",)}, "attackers", 0.5),
        ({"victims": ("10.0.1.1",)}, "victims", 0.5),
        ({"victims": ("10.0.1.1-2",)}, "victims", 1),
        ({"victims": ("10.0.1.0/24",)}, "victims", 0),
        ({"start": 102}, "start", 1),
        ({"start": 106}, "start", 0.5),
        ({"end": 190}, "end", 0),
        ({"outcome": "unknown"}, "outcome", 0),
        ({"events": ("scan", "call-back", "exploit", "download")}, "events", 1),
        ({"events": ("download", "scan", "exploit", "call-back")}, "events", 0.75),
        ({"events": ("scan", "download")}, "events", 0.5),
        ({"events": ("scan", "ping", "flood", "login", "upload")}, "events", 0.2),
    ],
)
def test_partial_credit(changes, question, credit):
    assert marks(**changes)[question] == pytest.approx(credit)


def test_a_routers_mac_does_not_name_a_host_behind_it():
    assert marks(replace(KEY, attackers=(("198.51.100.1",),)), attackers=(ROUTER,))["attackers"] == 0


def test_a_sweeps_victims_are_the_addresses_that_it_tried():
    assert marks(SWEEP, victims=("10.0.1.1-40",))["victims"] == 1
    assert marks(SWEEP, victims=tuple(SWEPT[:10]))["victims"] == 0.25


@pytest.mark.parametrize("key", [KEY, SWEEP])
@pytest.mark.parametrize("everyone", [tuple(HOSTS.addresses), ("0.0.0.0/0",)])
def test_listing_every_host_earns_nothing(key, everyone):
    assert total(marks(key, kind=None, attackers=everyone, victims=everyone)) == 0


def test_details_earn_nothing_without_the_incident():
    assert total(marks(kind="spam", attackers=(), victims=())) == 0
    assert total(marks(kind="none")) == 0


def test_only_what_the_key_holds_is_asked():
    forged = Key(("syn_flood",), victims=(("10.0.0.5",),))
    given = Answer("syn_flood", ("198.51.100.1",), (), outcome="failed")
    assert mark(given, forged, HOSTS) == {"kind": 1, "victims": 0}
    assert total(mark(given, forged, HOSTS)) == 62.5


def test_where_there_is_no_incident_only_saying_so_scores():
    scores = [total(mark(Answer(kind), Key.of(None), HOSTS)) for kind in ("none", None, "exploit")]
    assert scores == [100, 0, 0]
