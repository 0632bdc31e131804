"""One message of each protocol: (frame, protocol, event, info)."""

import struct

from tests.parsers.captures.craft import CLIENT, SERVER, Connection, client_hello, datagram, ether

# isort: split
from scapy.asn1.asn1 import ASN1_OID
from scapy.layers import inet6
from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.dns import DNS, DNSQR, DNSRR
from scapy.layers.inet import ICMP, IP
from scapy.layers.l2 import ARP
from scapy.layers.netbios import NBNSHeader, NBNSQueryRequest
from scapy.layers.snmp import SNMP, SNMPget, SNMPvarbind

QUERY = bytes(DNS(id=1, qd=DNSQR(qname="www.example.com")))
ANSWER = DNS(id=1, qr=1, qd=DNSQR(qname="a.test"), an=DNSRR(rrname="a.test", rdata="192.0.2.5"))
SVCCTL = bytes.fromhex("81bb7a364498f135ad3298f038001003")
BIND = b"\5\0\x0b\3\x10\0\0\0" + struct.pack("<HHI", 72, 0, 7) + bytes(16) + SVCCTL + bytes(24)


def sent(payload, port):
    return Connection(port).client(payload)


def answered(payload, port):
    return Connection(port).server(payload)


def smb2(command, body, status=0, flags=0):
    message = b"\xfeSMB" + struct.pack("<HHIHHI", 64, 0, status, command, 1, flags) + bytes(44) + body
    return struct.pack(">I", len(message)) + message


def tlv(tag, *parts):
    body = b"".join(parts)
    return bytes([tag, len(body)]) + body


def principal(tag, *names):
    return tlv(tag, tlv(0x30, tlv(0xA0, tlv(2, b"\1")), tlv(0xA1, tlv(0x30, *(tlv(0x1B, n) for n in names)))))


SHARE = "\\\\dc\\C$".encode("utf-16-le")
AS_REQ = tlv(
    0x6A, tlv(0x30, tlv(0xA4, tlv(0x30, principal(0xA1, b"ann"), principal(0xA3, b"krbtgt", b"LAB"))))
)
LDAP_BIND = tlv(0x30, tlv(2, b"\1"), tlv(0x60, tlv(2, b"\3"), tlv(4, b"cn=ann"), tlv(0x80, b"secret")))

MESSAGES = {
    "arp reply": (
        ether() / ARP(op=2, hwsrc="02:00:00:00:00:07", psrc=CLIENT, pdst=SERVER),
        "ARP",
        "ARP reply",
        "10.0.0.1 is at 02:00:00:00:00:07",
    ),
    "ping": (
        ether() / IP(src=CLIENT, dst=SERVER) / ICMP(id=2, seq=3),
        "ICMP",
        "echo request",
        "Echo (ping) request id=0x0002, seq=3",
    ),
    "neighbour": (
        ether() / inet6.IPv6(src="fe80::1", dst="ff02::1") / inet6.ICMPv6ND_NS(tgt="fe80::2"),
        "ICMPv6",
        "neighbor solicitation",
        "Neighbor Solicitation for fe80::2",
    ),
    "dns query": (datagram(QUERY, 53), "DNS", "DNS query", "Standard query 0x0001 A www.example.com"),
    "dns answer": (
        datagram(ANSWER, 53, True),
        "DNS",
        "DNS response",
        "Standard query response 0x0001 A a.test A 192.0.2.5",
    ),
    "nxdomain": (
        datagram(DNS(id=1, qr=1, rcode=3, qd=DNSQR(qname="a.test")), 53, True),
        "DNS",
        "NXDOMAIN",
        "Standard query response 0x0001 No such name A a.test",
    ),
    "dns over tcp": (
        sent(struct.pack(">H", len(QUERY)) + QUERY, 53),
        "DNS",
        "DNS query",
        "Standard query 0x0001 A www.example.com",
    ),
    "dns elsewhere": (datagram(QUERY, 8053), "DNS", "DNS query", "Standard query 0x0001 A www.example.com"),
    "dns pointer loop": (
        datagram(QUERY[:12] + b"\xc0\x0c\0\1\0\1", 53),
        "DNS",
        "DNS query",
        "Standard query 0x0001",
    ),
    "llmnr": (datagram(QUERY, 5355), "LLMNR", "DNS query", "Standard query 0x0001 A www.example.com"),
    "nbns": (
        datagram(NBNSHeader() / NBNSQueryRequest(QUESTION_NAME="WPAD"), 137),
        "NBNS",
        "NBNS query",
        "Name query NB WPAD<00>",
    ),
    "dhcp": (
        datagram(BOOTP(xid=9) / DHCP(options=[("hostname", "pc"), ("message-type", "discover"), "end"]), 67),
        "DHCP",
        "DHCP Discover",
        "DHCP Discover - Transaction ID 0x9, host pc",
    ),
    "ntp": (datagram(b"\x23" + bytes(47), 123), "NTP", "data", "NTP Version 4, client"),
    "snmp": (
        datagram(SNMP(PDU=SNMPget(varbindlist=[SNMPvarbind(oid=ASN1_OID("1.3.6.1.4.1.311"))])), 161),
        "SNMP",
        "data",
        "get-request 1.3.6.1.4.1.311 community=public",
    ),
    "radius": (
        datagram(b"\1\7\0\x19" + bytes(16) + b"\1\5ann", 1812),
        "RADIUS",
        "RADIUS Access-Request",
        "Access-Request id=7, user ann",
    ),
    "ssdp": (datagram(b"M-SEARCH * HTTP/1.1\r\n\r\n", 1900), "SSDP", "data", "M-SEARCH * HTTP/1.1"),
    "stun": (datagram(b"\0\1\0\0\x21\x12\xa4\x42" + bytes(12), 19302), "STUN", "data", "Binding Request"),
    "quic": (
        datagram(b"\xc3\0\0\0\1\2\xab\xcd" + bytes(99), 8443),
        "QUIC",
        "QUIC Initial",
        "Initial, DCID=abcd",
    ),
    "tftp": (datagram(b"\0\1boot\0octet\0", 69), "TFTP", "data", "Read Request, File: boot"),
    "other udp": (datagram(b"hello", 9999), "UDP", "data", "50000 > 9999 Len=5"),
    "http elsewhere": (
        sent(b"GET /a HTTP/1.1\r\nhost: web.test:8081\r\n\r\n", 8081),
        "HTTP",
        "HTTP GET",
        "GET /a HTTP/1.1",
    ),
    "http status": (
        answered(b"HTTP/1.1 401 Unauthorized\r\nContent-Type: text/html; x\r\n\r\n", 80),
        "HTTP",
        "HTTP 401",
        "HTTP/1.1 401 Unauthorized (text/html)",
    ),
    "hostile http": (
        sent(b"GET /\x1b[2J\xff HTTP/1.1\r\nHost: \x1b\xff\r\n\r\n", 80),
        "HTTP",
        "HTTP GET",
        r"GET /\x1b[2J\xff HTTP/1.1",
    ),
    "tls elsewhere": (
        sent(client_hello(b"tls.test"), 4444),
        "TLS",
        "TLS Client Hello",
        "Client Hello (SNI=tls.test)",
    ),
    "tls data": (answered(b"\x17\3\3\0\2ab", 443), "TLS", "data", "Application Data"),
    "tls alert": (answered(b"\x15\3\3\0\2\2\x30", 443), "TLS", "TLS Alert", "Alert (Unknown CA)"),
    "ssh elsewhere": (answered(b"SSH-2.0-X\r\n", 2222), "SSH", "SSH banner", "Protocol (SSH-2.0-X)"),
    "ftp command": (sent(b"pass secret\r\n", 21), "FTP", "FTP PASS", "Request: pass secret"),
    "ftp reply": (
        answered(b"530 Login incorrect\r\n", 21),
        "FTP",
        "FTP 530",
        "Response: 530 Login incorrect",
    ),
    "smtp reply": (answered(b"535 No\r\n", 587), "SMTP", "SMTP 535", "S: 535 No"),
    "telnet": (sent(b"\xff\xfd\1root\r\n", 23), "TELNET", "data", "Telnet Data: root"),
    "smb": (
        sent(b"\0\0\0\x23\xffSMB\x72" + bytes(30), 445),
        "SMB",
        "SMB Negotiate Protocol",
        "Negotiate Protocol Request",
    ),
    "smb2 tree": (
        sent(smb2(3, struct.pack("<4H", 9, 0, 72, len(SHARE)) + SHARE), 445),
        "SMB2",
        "SMB2 Tree Connect",
        r"Tree Connect Request Tree: \\dc\C$",
    ),
    "smb2 failure": (
        answered(smb2(1, bytes(9), 0xC000006D, 1), 445),
        "SMB2",
        "SMB2 logon failure",
        "Session Setup Response, Error: STATUS_LOGON_FAILURE",
    ),
    "rpc": (sent(BIND, 49667), "DCERPC", "data", "Bind: call_id: 7, SVCCTL"),
    "rpc in smb2": (sent(smb2(9, bytes(48) + BIND), 445), "DCERPC", "data", "Bind: call_id: 7, SVCCTL"),
    "kerberos": (datagram(AS_REQ, 88), "KRB5", "KRB5 AS-REQ", "AS-REQ ann for krbtgt/LAB"),
    "ldap elsewhere": (sent(LDAP_BIND, 1389), "LDAP", "data", 'bindRequest(1) "cn=ann"'),
    "rdp": (
        sent(b"\3\0\0\x2b\x26\xe0\0\0\0\0\0Cookie: mstshash=ann\r\n", 3390),
        "RDP",
        "data",
        "Cookie: mstshash=ann, Negotiate Request",
    ),
    "other tcp": (sent(b"whoami\n", 4444), "TCP", "data", "50000 > 4444 [PSH, ACK] Seq=1 Ack=1 Len=7"),
    "xmas": (
        Connection(80).client(flags="FPU"),
        "TCP",
        "odd flags",
        "50000 > 80 [FIN, PSH, URG] Seq=1 Len=0",
    ),
}
