"""Rebuild the shipped samples: python -m atena_models.scenarios.samples sample_logs/atena_samples"""

import csv
import json
from collections import Counter
from itertools import count
from pathlib import Path

import typer

from atena_models.scenarios import Incident, Scenario, generate
from atena_models.scenarios.truth import SUCCEEDED
from atena_parsers.table import Table
from atena_samples import SAMPLES

TRUTH_VERSION = 1
LARGEST_BYTES = 350_000
_PACKETS = 1000
_FEWEST_PROTOCOLS = 8
_FEWEST_ROWS = 100
_TELLING_SHARE = 0.15
# Each sample's kind of incident, the protocol that it must show, and its phases.
_STORIES = {
    "port-scan": ("port_scan", "TCP", ["scan"]),
    "ping-sweep": ("ping_sweep", "ICMP", ["sweep"]),
    "web-dos": ("http_flood", "HTTP", ["flood", "service fails"]),
    "exploit": ("exploit", "TCP", ["scan", "exploit", "call-back", "download"]),
    "arp-spoofing": ("arp_spoofing", "ARP", ["look-up", "poisoning", "interception"]),
    "dns-tunnel": ("dns_tunnel", "DNS", ["tunnel"]),
}
_CSV_COLUMNS = {
    "No.": "number",
    "Time": "time",
    "Source": "src_ip",
    "Destination": "dst_ip",
    "Protocol": "protocol",
    "Length": "length",
    "Info": "info",
}


def write_samples(folder: Path) -> None:
    """Write each sample's capture, CSV and ground truth into FOLDER."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(SAMPLES):
        scenario = _first_fitting(sample.name, first_seed=10_000 * number)
        (folder / sample.path.name).write_bytes(scenario.pcap)
        _write_csv(scenario, folder / sample.csv_path.name)
        truth = {
            "version": TRUTH_VERSION,
            "incidents": [incident.to_json() for incident in scenario.incidents],
        }
        (folder / sample.truth_path.name).write_text(json.dumps(truth) + "\n", encoding="utf-8")


def _first_fitting(name: str, first_seed: int) -> Scenario:
    """The first scenario that is small and varied, and tells its story clearly."""
    kind, protocol, phases = _STORIES.get(name, ("", "", []))
    kinds, share = [kind] if kind else [], (0.15, 0.45)
    drawn = (
        generate(seed, kinds=kinds, packets=_PACKETS, share=share, tidy=True, documentation=True)
        for seed in count(first_seed)
    )
    return next(
        scenario
        for scenario in drawn
        if len(scenario.pcap) <= LARGEST_BYTES
        and all(_is_clear(incident, scenario, protocol, phases) for incident in scenario.incidents)
        and _is_varied(_protocols(scenario.table()))
    )


def _is_clear(incident: Incident, scenario: Scenario, protocol: str, phases: list[str]) -> bool:
    """An attack over IPv4 that worked, and that starts amid other traffic."""
    return (
        incident.outcome == SUCCEEDED
        and [phase.name for phase in incident.phases] == phases
        and all("." in target for target in incident.targets)
        and min(incident.rows[0], len(incident.rows)) >= _FEWEST_ROWS
        and _protocols(scenario.table().take(incident.rows))[protocol] >= len(incident.rows) * _TELLING_SHARE
    )


def _protocols(table: Table) -> Counter[str]:
    return Counter(table.column("protocol").texts().to_pylist())


def _is_varied(protocols: Counter[str]) -> bool:
    return len(protocols) >= _FEWEST_PROTOCOLS and min(protocols["DNS"], protocols["TCP"]) >= _PACKETS / 50


def _write_csv(scenario: Scenario, path: Path) -> None:
    packets, exported = scenario.table(), scenario.table("wireshark_csv")
    columns = {name: exported.column(name).texts().to_pylist() for name in _CSV_COLUMNS.values()}
    # Wireshark shows MACs for a frame that has no IP header.
    protocols = columns["protocol"]
    for end in ("src", "dst"):
        addresses, macs = columns[f"{end}_ip"], packets.column(f"{end}_mac").texts().to_pylist()
        columns[f"{end}_ip"] = [
            mac if address is None or protocol == "ARP" else address
            for address, mac, protocol in zip(addresses, macs, protocols, strict=True)
        ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerow(_CSV_COLUMNS)
        writer.writerows(zip(*columns.values(), strict=True))


if __name__ == "__main__":
    typer.run(write_samples)
