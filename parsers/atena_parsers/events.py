"""The shared vocabulary of `event`, `transport` and `outcome`, for captures and logs alike."""

SYN = "SYN"
SYN_ACK = "SYN-ACK"
RST = "RST"
FIN = "FIN"
ACK = "ACK"
DATA = "data"
ODD_FLAGS = "odd flags"  # null, Xmas, SYN-FIN and other sets that no TCP stack sends
FRAGMENT = "fragment"

ECHO_REQUEST = "echo request"
ECHO_REPLY = "echo reply"
UNREACHABLE = "unreachable"
TIME_EXCEEDED = "time exceeded"
REDIRECT = "redirect"
TIMESTAMP_REQUEST = "timestamp request"
TIMESTAMP_REPLY = "timestamp reply"
ROUTER_SOLICITATION = "router solicitation"
ROUTER_ADVERTISEMENT = "router advertisement"
NEIGHBOR_SOLICITATION = "neighbor solicitation"
NEIGHBOR_ADVERTISEMENT = "neighbor advertisement"
ARP_REQUEST = "ARP request"
ARP_REPLY = "ARP reply"

DNS_QUERY = "DNS query"
DNS_RESPONSE = "DNS response"
NXDOMAIN = "NXDOMAIN"
DNS_ERROR = "DNS error"  # any other failure: SERVFAIL, REFUSED, ...
NBNS_QUERY = "NBNS query"
NBNS_RESPONSE = "NBNS response"

TLS_CLIENT_HELLO = "TLS Client Hello"
TLS_SERVER_HELLO = "TLS Server Hello"
TLS_ALERT = "TLS Alert"
QUIC_INITIAL = "QUIC Initial"
SSH_BANNER = "SSH banner"

TCP = "TCP"
UDP = "UDP"
ICMP = "ICMP"
ICMPV6 = "ICMPv6"
ARP = "ARP"

ACCEPTED = "accepted"
REFUSED = "refused"
UNANSWERED = "unanswered"

# By ICMP type and by ARP operation.
# fmt: off
ICMP_EVENTS = {
    0: ECHO_REPLY, 3: UNREACHABLE, 5: REDIRECT, 8: ECHO_REQUEST,
    9: ROUTER_ADVERTISEMENT, 10: ROUTER_SOLICITATION, 11: TIME_EXCEEDED,
    13: TIMESTAMP_REQUEST, 14: TIMESTAMP_REPLY,
}
ICMPV6_EVENTS = {
    1: UNREACHABLE, 3: TIME_EXCEEDED, 128: ECHO_REQUEST, 129: ECHO_REPLY,
    133: ROUTER_SOLICITATION, 134: ROUTER_ADVERTISEMENT, 135: NEIGHBOR_SOLICITATION,
    136: NEIGHBOR_ADVERTISEMENT, 137: REDIRECT,
}
# fmt: on
ARP_EVENTS = {1: ARP_REQUEST, 2: ARP_REPLY}
ICMP_ERRORS, ICMPV6_ERRORS = (3, 4, 5, 11, 12), (1, 2, 3, 4)  # the types that quote a packet

FIN_BIT, SYN_BIT, RST_BIT, PSH_BIT, ACK_BIT, URG_BIT = (1 << bit for bit in range(6))


def message(protocol: str, word: str | int) -> str:
    """The event of a command, method or reply code: "HTTP GET", "HTTP 401", "FTP PASS", "SMTP 535"."""
    return f"{protocol} {word}"


def of_tcp_flags(flags: int, has_payload: bool) -> str:
    """The event of a TCP segment whose payload tells no more."""
    if flags & SYN_BIT:
        if flags & (FIN_BIT | RST_BIT):
            return ODD_FLAGS
        return SYN_ACK if flags & ACK_BIT else SYN
    if flags & RST_BIT:
        return RST
    if not flags & ACK_BIT:
        return ODD_FLAGS
    if flags & FIN_BIT:
        return FIN
    return DATA if has_payload else ACK
