"""The attributes of a network table, and the other names that they answer to."""

from atena_parsers.column import Kind

ATTRIBUTES = {
    "number": Kind.NUMBER,
    "time": Kind.TIME,
    "src_mac": Kind.LABEL,
    "dst_mac": Kind.LABEL,
    "src_ip": Kind.ADDRESS,
    "dst_ip": Kind.ADDRESS,
    "src_port": Kind.NUMBER,
    "dst_port": Kind.NUMBER,
    "stream": Kind.NUMBER,
    "protocol": Kind.LABEL,
    "length": Kind.NUMBER,
    "info": Kind.PROSE,
}

# A row has two values of each of these: a filter tests both, and a grouping counts the row under both.
EITHER_END = {
    "host": ("src_ip", "dst_ip"),
    "port": ("src_port", "dst_port"),
    "mac": ("src_mac", "dst_mac"),
}

_WIRESHARK_FIELDS = {
    "number": ("frame.number",),
    "time": ("frame.time", "frame.time_epoch"),
    "src_mac": ("eth.src",),
    "dst_mac": ("eth.dst",),
    "src_ip": ("ip.src", "ipv6.src", "_ws.col.source"),
    "dst_ip": ("ip.dst", "ipv6.dst", "_ws.col.destination"),
    "src_port": ("tcp.srcport", "udp.srcport"),
    "dst_port": ("tcp.dstport", "udp.dstport"),
    "stream": ("tcp.stream", "udp.stream"),
    "protocol": ("_ws.col.protocol",),
    "length": ("frame.len",),
    "info": ("_ws.col.info",),
    "host": ("ip.addr", "ipv6.addr"),
    "port": ("tcp.port", "udp.port"),
    "mac": ("eth.addr",),
}
_AEDA_COLUMNS = {
    "packet_number": "number",
    "sniff_timestamp": "time",
    "eth_src": "src_mac",
    "eth_dst": "dst_mac",
    "ip_src": "src_ip",
    "ip_dst": "dst_ip",
    "tcp_srcport": "src_port",
    "tcp_dstport": "dst_port",
    "tcp_stream": "stream",
    "highest_layer": "protocol",
    "info_line": "info",
}
ALIASES = {field: name for name, fields in _WIRESHARK_FIELDS.items() for field in fields} | _AEDA_COLUMNS
