"""Small generated captures to try the product on."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    name: str
    description: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.pcap")

    @property
    def csv_path(self) -> Path:
        """The same packets in the layout of Wireshark's default CSV export."""
        return self.path.with_suffix(".csv")

    @property
    def truth_path(self) -> Path:
        """What really happened, as JSON."""
        return self.path.with_suffix(".json")


SAMPLES = (
    Sample("port-scan", "Someone looks for open ports on a host"),
    Sample("ping-sweep", "Someone pings a whole subnet"),
    Sample("web-dos", "A flood of requests takes a web server down"),
    Sample("exploit", "A service is exploited and the host calls back"),
    Sample("arp-spoofing", "A machine poses as the gateway"),
    Sample("dns-tunnel", "Data leaves the network inside DNS names"),
    Sample("everyday", "Ordinary traffic, with no incident"),
)
