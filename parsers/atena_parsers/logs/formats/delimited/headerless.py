"""The columns of the logs that are often saved with no header, known by the look of a row."""

import re
from collections.abc import Sequence

from atena_parsers.logs.formats import cloudwatch
from atena_parsers.logs.records import unnamed

_DATE, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:\d\d[.\d]*"
_ADDRESS = r"[\da-f]*[.:][\da-f.:]+"
_FLOW = cloudwatch.ROW.pattern.replace(" ", r"\t")
# A row's cells, joined by tabs, and the names of its first columns. Versions differ in those after them.
_LAYOUTS = {
    # AWS, bare and as CloudWatch exports it
    _FLOW: cloudwatch.FIELDS,
    rf"\S+\t{_FLOW}": f"timestamp {cloudwatch.FIELDS}",
    # Wireshark
    r"\d+\t[-\d:., ]*[.,]\d+\t[^\t]*\t[^\t]*\t[A-Za-z][^\t]*\t\d+\t[^\t]*": (
        "No. Time Source Destination Protocol Length Info"
    ),
    # Windows Firewall
    rf"{_DATE}\t{_CLOCK}\t(ALLOW|DROP|OPEN|CLOSE)\t\w+\t{_ADDRESS}\t.*": (
        "date time action protocol src-ip dst-ip src-port dst-port size tcpflags tcpsyn tcpack tcpwin "
        "icmptype icmpcode info path pid"
    ),
    # nfdump
    rf"({_DATE} {_CLOCK}\t){{2}}[\d.]+\t({_ADDRESS}\t){{2}}\d+\t[\d.]+\t\w+\t[.A-Z]{{6,8}}\t.*": (
        "ts te td sa da sp dp pr flg fwd stos ipkt ibyt opkt obyt"
    ),
    # Zeek's conn.log, then its other logs
    rf"[\d.]+\t\w+\t({_ADDRESS}\t\d+\t){{2}}(tcp|udp|icmp)\t\S+(\t[-\d.]+){{3}}\t[A-Z]+\d?\t.*": (
        "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto service duration orig_bytes "
        "resp_bytes conn_state"
    ),
    rf"[\d.]+\tC\w{{10,}}(\t{_ADDRESS}\t\d+){{2}}\t.*": "ts uid id.orig_h id.orig_p id.resp_h id.resp_p",
    # UNSW-NB15
    rf"({_ADDRESS}\t[-\w]+\t){{2}}[-/\w]+\t[A-Za-z]+(\t[\d.]+){{7}}"
    r"\t[-\w]+(\t[\d.]*){14}(\t1\d{9}){2}\t.*": (
        "srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service Sload Dload "
        "Spkts Dpkts swin dwin stcpb dtcpb smeansz dmeansz trans_depth res_bdy_len Sjit Djit Stime Ltime "
        "Sintpkt Dintpkt tcprtt synack ackdat is_sm_ips_ports ct_state_ttl ct_flw_http_mthd is_ftp_login "
        "ct_ftp_cmd ct_srv_src ct_srv_dst ct_dst_ltm ct_src_ltm ct_src_dport_ltm ct_dst_sport_ltm "
        "ct_dst_src_ltm attack_cat Label"
    ),
    # PAN-OS traffic logs, as sent to syslog
    rf"([^\t]*\t){{3}}TRAFFIC\t([^\t]*\t){{3}}({_ADDRESS}\t){{2}}.*": (
        "syslog_header receive_time serial type subtype config_version time_generated src_ip dst_ip nat_src "
        "nat_dst rule src_user dst_user app vsys from_zone to_zone inbound_if outbound_if log_profile "
        "time_logged session_id repeat_count src_port dst_port nat_sport nat_dport session_flags proto "
        "action bytes bytes_sent bytes_received packets start_time elapsed category"
    ),
}


def known_names(cells: Sequence[str]) -> list[str] | None:
    row = "\t".join(cells)
    for pattern, names in _LAYOUTS.items():
        if len(row) < 2_000 and re.fullmatch(pattern, row):
            known = names.split()[: len(cells)]
            return known + [unnamed(position) for position in range(len(known), len(cells))]
    return None
