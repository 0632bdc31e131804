"""Flow logs of clouds and collectors, and the research data sets made from them."""

import json

import pytest

from tests.parsers.logs.reading import read, rows, texts

FLOW = "time src_ip src_port dst_ip dst_port protocol length outcome"
NSG = {
    "time": "2023-11-14T22:14:00Z",
    "category": "NetworkSecurityGroupFlowEvent",
    "properties": {
        "flows": [
            {"rule": "In", "flows": [{"flowTuples": ["1700000000,10.0.0.9,10.0.0.1,5000,53,U,I,D,B,,,,"]}]},
            {"rule": "Idle", "flows": []},
            {
                "rule": "Out",
                "flows": [{"flowTuples": ["1700000001,10.0.0.1,10.0.0.2,5001,443,T,O,A,E,1,66,2,900"]}],
            },
            {"rule": "Old", "flows": [{"flowTuples": ["1700000002,10.0.0.1,10.0.0.2,5002,443,T,O,A"]}]},
        ]
    },
}
AZURE = json.dumps({"records": [NSG]})


@pytest.mark.parametrize("text", [AZURE, json.dumps([NSG], indent=2), json.dumps(NSG) + "\n"])
def test_azure_nsg_has_a_row_for_each_flow(text):
    assert rows(read(text), f"{FLOW} rule") == [
        "2023-11-14T22:13:20.000000Z|10.0.0.9|5000|10.0.0.1|53|UDP||refused|In",
        "2023-11-14T22:13:21.000000Z|10.0.0.1|5001|10.0.0.2|443|TCP|966|accepted|Out",
        "2023-11-14T22:13:22.000000Z|10.0.0.1|5002|10.0.0.2|443|TCP||accepted|Old",
    ]


def test_azure_virtual_networks_count_nothing_at_the_start_of_a_flow():
    states = "B,NX,0,0,0,0", "E,NX,3,700,2,1500", "D,NX,0,0,0,0"
    flows = [f"1700000000500,10.0.0.1,10.0.0.2,5000,443,6,O,{state}" for state in states]
    record = {"flowRecords": {"flows": [{"flowGroups": [{"rule": "Out", "flowTuples": [*flows, "cut,sh"]}]}]}}
    table = read(json.dumps({"records": [record, {"category": "Audit", "rule": "Changed"}]}))
    assert rows(table, "length outcome rule flowTuples") == [
        "|accepted|Out|",
        "2200|accepted|Out|",
        "|refused|Out|",
        "||Out|cut,sh",
        "||Changed|",
    ]
    assert rows(table, "time protocol")[0] == "2023-11-14T22:13:20.500000Z|TCP"


@pytest.mark.parametrize(
    ("state", "told"),
    [
        ("S_", "SYN|unanswered"),
        ("S_RA", "SYN|refused"),
        ("FSPA_FSPA", "data|accepted"),
        ("CON", "data|accepted"),
        ("req", "SYN|unanswered"),
        ("Rej", "SYN|refused"),
    ],
)
def test_argus_and_zeek_states(state, told):
    table = read(f"Proto,SrcAddr,Sport,DstAddr,Dport,State\ntcp,10.0.0.1,5000,10.0.0.2,22,{state}\n")
    assert rows(table, "event outcome") == [told]


def test_unsw_nb15_has_no_header():
    row = "10.0.0.1,5000,10.0.0.2,53,udp,INT,0.1,114,0,254,0,0,0,dns" + ",0" * 14 + ",1700000000" * 2
    table = read(f"{row}{',0' * 17},Generic,1\n")
    assert rows(table, f"{FLOW} attack_cat") == [
        "2023-11-14T22:13:20.000000Z|10.0.0.1|5000|10.0.0.2|53|DNS|114|unanswered|Generic"
    ]


@pytest.mark.parametrize("separator", [",", ", "])
def test_zeros_that_fill_gaps_tell_nothing(separator):
    text = (
        "src_ip,dst_ip,proto,dns_query,dns_rcode,http_status_code\n"
        "10.0.0.1,10.0.0.2,tcp,-,0,0\n10.0.0.1,10.0.0.2,udp,a.example,0,0\n10.0.0.1,10.0.0.2,tcp,-,0,404\n"
    )
    table = read(text.replace(",", separator))
    assert rows(table, "protocol event") == ["TCP|", "DNS|DNS response", "HTTP|HTTP 404"]


def test_cicflowmeter_without_addresses_is_still_a_network_log():
    table = read(" Destination Port, Total Backward Packets, Label\n22,0,Scan\n")
    assert rows(table, "dst_port outcome") == ["22|unanswered"]


def test_flow_tools_counts_first_from_the_router_s_start():
    table = read("#:unix_secs,first,srcaddr,dstaddr\n1700000000,123450000,10.0.0.1,10.0.0.2\n")
    assert texts(table, "time") == ["2023-11-14T22:13:20.000000Z"]


def test_an_nfdump_listing_may_have_other_columns_and_one_way_flows():
    table = read(
        "Date first seen   Event Proto  Src IP Addr:Port  Dst IP Addr:Port  In Byte  Out Pkt\n"
        "2024-01-31 10:00:00.000 INVALID UDP  10.0.0.1:5000 <->  10.0.0.2:53  1.2 M  0\n"
        "2024-01-31 10:00:00.000 INVALID UDP  10.0.0.2:53 <->  10.0.0.1:5000  90  0\n"
        "2024-01-31 10:00:00.000 INVALID IGMP  10.0.0.1 ->  224.0.0.1  60  0\n"
    )
    assert rows(table, "src_port dst_ip length outcome") == [
        "5000|10.0.0.2|1200000|accepted",
        "53|10.0.0.1|90|accepted",
        "|224.0.0.1|60|",
    ]


def test_a_flow_from_a_service_s_port_has_its_client_at_the_far_end():
    table = read("src_ip,src_port,dst_ip,dst_port,dpkts\n10.0.0.2,443,10.0.0.1,50000,3\n")
    assert rows(table, "client server service_port") == ["10.0.0.1|10.0.0.2|443"]
