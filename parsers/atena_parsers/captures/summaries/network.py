"""Summaries of ARP, ICMP, IGMP and the frames below IP."""

from contextlib import suppress

from atena_parsers.captures.summaries.wording import field, ipv4_text, ipv6_text, number, text_of

# fmt: off
_ICMP = {
    0: "Echo (ping) reply", 3: "Destination unreachable", 4: "Source quench", 5: "Redirect",
    8: "Echo (ping) request", 9: "Router advertisement", 10: "Router solicitation",
    11: "Time-to-live exceeded", 12: "Parameter problem", 13: "Timestamp request", 14: "Timestamp reply",
    15: "Information request", 16: "Information reply", 17: "Address mask request", 18: "Address mask reply",
}
_UNREACHABLE = {
    0: "Network unreachable", 1: "Host unreachable", 2: "Protocol unreachable", 3: "Port unreachable",
    4: "Fragmentation needed", 9: "Network administratively prohibited",
    10: "Host administratively prohibited", 13: "Communication administratively filtered",
}
_ICMPV6 = {
    1: "Destination Unreachable", 2: "Packet Too Big", 3: "Time Exceeded", 4: "Parameter Problem",
    128: "Echo (ping) request", 129: "Echo (ping) reply", 130: "Multicast Listener Query",
    131: "Multicast Listener Report", 132: "Multicast Listener Done", 133: "Router Solicitation",
    134: "Router Advertisement", 135: "Neighbor Solicitation", 136: "Neighbor Advertisement", 137: "Redirect",
    143: "Multicast Listener Report Message v2",
}
_UNREACHABLE_V6 = {
    0: "no route to destination", 1: "Administratively prohibited", 3: "Address unreachable",
    4: "Port unreachable",
}
_IGMP = {
    0x11: "Membership Query", 0x12: "Membership Report", 0x16: "Membership Report", 0x17: "Leave Group",
    0x22: "Membership Report",
}
_WIFI = {  # by type and subtype
    0x00: "Association Request", 0x10: "Association Response", 0x20: "Reassociation Request",
    0x30: "Reassociation Response", 0x40: "Probe Request", 0x50: "Probe Response", 0x80: "Beacon frame",
    0xA0: "Disassociate", 0xB0: "Authentication", 0xC0: "Deauthentication", 0xD0: "Action",
    0x84: "Block Ack Req", 0x94: "Block Ack", 0xA4: "Power-Save poll", 0xB4: "Request-to-send",
    0xC4: "Clear-to-send", 0xD4: "Acknowledgement", 0x08: "Data", 0x48: "Null function", 0x88: "QoS Data",
    0xC8: "QoS Null function",
}
# fmt: on
_SSID_OFFSETS = {0x00: 28, 0x40: 24, 0x50: 36, 0x80: 36}
_WITH_PORTS = {6: "TCP", 17: "UDP"}
_EAPOL = {0: "EAP Packet", 1: "Start", 2: "Logoff", 3: "Key"}


def arp(message: bytes) -> str:
    operation, mac_size = number(message, 6), message[4]
    mac = field(message, 8, mac_size).hex(":")
    sender, target = ipv4_text(message, 8 + mac_size), ipv4_text(message, 12 + 2 * mac_size)
    if operation == 2:
        return f"{sender} is at {mac}"
    if operation != 1:
        return f"ARP opcode {operation} from {mac}"
    if sender == target:
        return f"ARP Announcement for {sender}"
    return f"Who has {target}? " + ("(ARP Probe)" if sender == "0.0.0.0" else f"Tell {sender}")


def _echo(message: bytes) -> str:
    return f" id=0x{message[4:6].hex()}, seq={number(message, 6)}"


def _quoted(destination: str, protocol: int, message: bytes, ports_at: int) -> str:
    if protocol not in _WITH_PORTS:
        return f" for {destination}"
    return f" for {_WITH_PORTS[protocol]} to {destination} port {number(message, ports_at + 2)}"


def icmp(message: bytes) -> str:
    kind, code = field(message, 0, 2)
    summary = _ICMP.get(kind, f"ICMP type {kind}, code {code}")
    if kind == 3:
        summary += f" ({_UNREACHABLE.get(code, f'code {code}')})"
    with suppress(IndexError):
        if kind in (0, 8, 13, 14):
            summary += _echo(message)
        elif kind == 5:
            summary += f" to gateway {ipv4_text(message, 4)}"
        elif kind in (3, 11):
            summary += _quoted(ipv4_text(message, 24), message[17], message, 8 + 4 * (message[8] & 0x0F))
    return summary


def icmpv6(message: bytes) -> str:
    kind, code = field(message, 0, 2)
    summary = _ICMPV6.get(kind, f"ICMPv6 type {kind}, code {code}")
    if kind == 1:
        summary += f" ({_UNREACHABLE_V6.get(code, f'code {code}')})"
    with suppress(IndexError):
        if kind in (128, 129):
            summary += _echo(message)
        elif kind in (1, 2, 3):
            summary += _quoted(ipv6_text(message, 32), message[14], message, 48)
        elif kind == 135:
            summary += f" for {ipv6_text(message, 8)}"
        elif kind == 136:
            summary += f" {ipv6_text(message, 8)}"
            summary += f" is at {field(message, 26, 6).hex(':')}" if message[24] == 2 else ""
    return summary


def igmp(message: bytes) -> str:
    group = ipv4_text(message, 12 if message[0] == 0x22 else 4)
    summary = _IGMP.get(message[0], f"IGMP type {message[0]}")
    return summary if group == "0.0.0.0" else f"{summary} group {group}"


def stp(message: bytes) -> str:
    if message[3] == 0x80:
        return "Topology Change Notification"
    root = f"{number(message, 5)}/{field(message, 7, 6).hex(':')}"
    return f"Conf. Root = {root} Cost = {number(message, 13, 4)}"


def eapol(message: bytes) -> str | None:
    return _EAPOL.get(message[1])


def wifi(frame: bytes) -> str:
    kind = frame[0] & 0xFC
    summary = _WIFI.get(kind, f"802.11 type {kind >> 2 & 3}, subtype {kind >> 4}")
    if (at := _SSID_OFFSETS.get(kind)) and frame[at : at + 1] == b"\0":
        summary += f', SSID="{text_of(frame[at + 2 : at + 2 + frame[at + 1]])}"'
    return summary + (" (encrypted)" if frame[1] & 0x40 else "")
