import io

from scapy.utils import RawPcapReader


def column(table, name):
    return table.column(name).texts().to_pylist()


def packets_of(scenario):
    return [data for data, _ in RawPcapReader(io.BytesIO(scenario.pcap))]
