"""The one table of what logs call their columns.

A role is one of the twelve attributes, or a clue to a derived one. Its aliases stand best first, and are
compared without case or punctuation. A trailing `?` marks a name too common to trust unless the values
look right.
"""

import re
from functools import lru_cache

_SIDES = {
    "src": "src source orig origin originator initiator client sender",
    "dst": "dst dest destination resp responder server target receiver",
}
_THINGS = {
    "ip": "ip addr address ipaddr ipaddress ipv4 ipv6 ip4 ip6 4addr 6addr ipv4addr ipv6addr ipv4address "
    "ipv6address",
    "port": "port pt portnumber transportport",
    "mac": "mac macaddr macaddress l2addr hwaddr",
}


def _ends(side: str, thing: str) -> str:
    """Every way to join a word for the side with a word for the thing: src_ip, ipDestination, ..."""
    pairs = [(one, other) for one in _SIDES[side].split() for other in _THINGS[thing].split()]
    joined = [one + other for one, other in pairs] + [other + one for one, other in pairs]
    transports = ("tcp", "udp") if thing == "port" else ()
    return " ".join([*joined, *(f"{name}{word}port" for name in transports for word in _SIDES[side].split())])


_ALIASES = {
    "number": "frame.number no.? _ws.col.no. number? packet_number frame_no packet_no",
    "time": (
        "frame.time_epoch frame.time_utc frame.time sniff_timestamp ts? bidirectional_first_seen_ms "
        "first_seen date_first_seen unix_secs t_first first? start_time stime start? "
        "flow_start_milliseconds time_flow_start time_flow_start_ns utc_time absolute_time timestamp "
        "event_time date_time time? _ws.col.time _ws.col.cls_time time_generated generate_time "
        "generated_time receive_time log_time epoch flow_start unix_time time_received time_received_ns "
        "dev_time rt? syslog_time date? frame.time_relative relative_time"
    ),
    "src_mac": f"eth.src wlan.sa sll.src.eth hw_src_addr {_ends('src', 'mac')} in_src_mac ismc smac?",
    "dst_mac": f"eth.dst wlan.da hw_dst_addr {_ends('dst', 'mac')} out_dst_mac in_dst_mac odmc dmac?",
    "src_ip": (
        f"id.orig_h orig_h {_ends('src', 'ip')} ipv4_src_addr ipv6_src_addr ip.src_host ipv6.src_host "
        "arp.src.proto_ipv4 _ws.col.source _ws.col.def_src src_host? source_host? sa? sip? saddr? src? "
        "source? client? tx_hosts client:port? from_ip local_ip? local_address? laddr?"
    ),
    "dst_ip": (
        f"id.resp_h resp_h {_ends('dst', 'ip')} ipv4_dst_addr ipv6_dst_addr ip.dst_host ipv6.dst_host "
        "arp.dst.proto_ipv4 _ws.col.destination _ws.col.def_dst dst_host? dest_host? destination_host? da? "
        "dip? daddr? dst? dest? destination? server? target? rx_hosts to_ip remote_ip? remote_address? "
        "raddr?"
    ),
    "src_port": (
        f"id.orig_p orig_p {_ends('src', 'port')} tcp.srcport udp.srcport l4_src_port sport? spt? sp? "
        "local_port? lport?"
    ),
    "dst_port": (
        f"id.resp_p resp_p {_ends('dst', 'port')} tcp.dstport udp.dstport l4_dst_port dport? dpt? dp? "
        "dsport? remote_port? rport?"
    ),
    "stream": "stream? tcp.stream stream_index",
    "protocol": (
        "_ws.col.protocol highest_layer protocol proto protocol_name ip.proto ipv6.nxt ip_protocol "
        "network.transport transport? protocol_identifier protocol_id network.iana_number l4_proto prot? "
        "pro? pr?"
    ),
    "length": (
        "frame.len length? _ws.col.length _ws.col.packet_length frame_length packet_length packet_size "
        "pkt_len bidirectional_bytes network.bytes total_bytes tot_bytes bytes? byt? octets? doctets "
        "octet_delta_count num_bytes byte_count size? len? frame.cap_len"
    ),
    "info": "_ws.col.info info info_line information",
    # Only --map sets these two.
    "event": "",
    "outcome": "",
    # The rest are clues to the derived attributes.
    "transport": "transport? network.transport proto ip.proto ipv6.nxt ip_protocol l4_proto protocol? pr?",
    "name": (
        "dns.qry.name tls.handshake.extensions_server_name http.host dns.rrname dns.queries.rrname "
        "dns.query.rrname dns.question.name dns_query tls.sni quic.sni tls.client.server_name http.hostname "
        "url.domain requested_server_name server_name sni query query_name qname cs-host http_host "
        "destination.domain fqdn? domain? hostname? host?"
    ),
    "application": (
        "frame.protocols service app_proto application_name network.protocol application app l7_proto_name "
        "ndpi_proto event_type _path"
    ),
    "bytes_out": (
        "orig_ip_bytes src_ip_bytes orig_bytes flow.bytes_toserver netflow.bytes src2dst_bytes "
        "totlen_fwd_pkts total_length_of_fwd_packets total_length_of_fwd_packet ibyt in_bytes bytes_sent "
        "sent_bytes sentbyte source.bytes src_bytes sbytes bytes_out cs-bytes c_to_s_bytes "
        "bytes_from_client sent? ip.len"
    ),
    "bytes_back": (
        "resp_ip_bytes dst_ip_bytes resp_bytes flow.bytes_toclient dst2src_bytes totlen_bwd_pkts "
        "total_length_of_bwd_packets total_length_of_bwd_packet obyt out_bytes bytes_received "
        "received_bytes recv_bytes rcvdbyte destination.bytes dst_bytes dbytes bytes_in sc-bytes "
        "s_to_c_bytes bytes_from_server rcvd?"
    ),
    "packets_back": (
        "resp_pkts flow.pkts_toclient dst2src_packets tot_bwd_pkts total_backward_packets total_bwd_packets "
        "opkt out_pkts packets_received pkts_received rcvdpkt destination.packets dst_pkts dpkts"
    ),
    "flags": "tcp.flags tcp.flags.str tcp.tcp_flags_ts flg flags? tcp_control_bits syslog_text",
    "flags_back": "tcp.tcp_flags_tc",
    "payload": "tcp.len",
    "icmp_type": "icmp.type icmpv6.type",
    "arp_operation": "arp.opcode",
    "state": "conn_state state?",
    "action": "action act? disposition event.action fw_action device_action verdict syslog_action",
    "dns_code": "rcode_name rcode dns.rcode dns.flags.rcode dns.response_code",
    "dns_type": "dns.type dns.flags.response qtype_name qtype",
    "http_method": "http.request.method http.http_method cs-method http_method request_method method?",
    "http_status": (
        "http.response.code http.status http.response.status_code sc-status status_code? http_status "
        "http_status_code"
    ),
    "reply_code": "ftp.response.code smtp.response.code reply_code ftp.completion_code",
    "command": "ftp.request.command smtp.req.command ftp.command command?",
    "cipher": "cipher?",
    "login": "auth_success",
    "direction": "direction?",
    "alert": "alert.signature signature rule.name threat_name attack_name note",
    "detail": (
        "uri http.url http.request.uri cs-uri-stem url.original url msg message description "
        "fileinfo.filename name"
    ),
    "date": "date",
}
# Keys that an exporter wraps around a record's own.
_WRAPPERS = re.compile(
    r"^((jsonpayload|connection|_source|layers|result|properties|data|fields|event|eventdata|log|logcontent|_raw)\.)+"
)
# tshark's JSON puts a field below its layer (ip.ip.src, ip.ip_ip_src, dns.Queries.dns.qry.name), and a
# repeated column has a number added.
_REPEATS = re.compile(r"^(\w+)\.(?:.{1,200}\.)?(\1_)?(?=\1[._])|(?<=\D)\.\d+$")
_WIRESHARK_FIELD = re.compile(
    r"(frame|eth|ip|ipv6|_ws\.col)\.[a-z]|(tcp|udp)\.(src|dst)port|(_source\.)?layers\.(frame|eth|ip|ipv6)[._]"
)
# In W3C logs `s-` is the server, where elsewhere `sip` and `sport` are the source.
_W3C = {"s-ip": "server_ip", "s-port": "server_port", "c-ip": "client_ip", "c-port": "client_port"}


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """A column's name as it is compared."""
    name = _REPEATS.sub("", _WRAPPERS.sub("", name.strip().lower()))
    return re.sub(r"\([^()]*\)|[\W_]", "", _W3C.get(name, name))


def _ranked(aliases: str) -> dict[str, tuple[int, bool]]:
    ranks: dict[str, tuple[int, bool]] = {}
    for rank, alias in enumerate(aliases.split()):
        ranks.setdefault(key(alias), (rank, not alias.endswith("?")))
    return ranks


# For each role and key: its rank, and whether the name alone is trusted.
ROLES = {role: _ranked(aliases) for role, aliases in _ALIASES.items()}
_KEYS = {alias for aliases in ROLES.values() for alias in aliases}
ENDS = {f"{side}_{thing}": (side, thing) for thing in ("ip", "port", "mac") for side in ("src", "dst")}
SIDE_WORDS = {side: {*words.split(), {"src": "from", "dst": "to"}[side]} for side, words in _SIDES.items()}


def is_alias(name: str) -> bool:
    return len(name) < 100 and key(name) in _KEYS


def is_wireshark_field(name: str) -> bool:
    return bool(_WIRESHARK_FIELD.match(name.lower()))


def words_in(name: str) -> set[str]:
    """The words of a name such as `FromPortNum` or `flow_from_host`, in lower case."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
