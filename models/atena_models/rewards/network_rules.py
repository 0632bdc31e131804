"""The model-written rules that hold for network traffic alone."""

from functools import partial

from atena_models.engine.operations import ORDERINGS, Filter, Group
from atena_models.rewards.rules import AGAINST, FOR, NEARLY_ALL, READABLE_GROUPS, TINY_ROWS, Context, rule
from atena_parsers import events

network_rule = partial(rule, network_only=True)

HOSTS = {"src_ip", "dst_ip", "host", "client", "server", "src_net", "dst_net"}
SERVICES = {"protocol", "transport", "event", "outcome", "name", "domain", "dst_port", "service_port"}
PORTS = {"src_port", "dst_port", "port", "service_port"}
MACS = {"src_mac", "dst_mac", "mac"}
LABELLING_NUMBERS = {"number", "stream", *PORTS}
SENDERS = {"src_ip", "src_mac", "client"}
DIRECTED = {"src_ip", "dst_ip", "src_mac", "dst_mac", "src_net", "dst_net"}
FIRST_EPHEMERAL_PORT = 32768


@network_rule(FOR, "asks who talks, or over what", Group)
def groups_by_who_or_what(c: Context) -> bool:
    is_plain = c.of is None and c.groups > c.groups_before and len(c.after.grouping.keys) <= 2
    return is_plain and c.attr in (HOSTS | SERVICES) - {"outcome"}


@network_rule(FOR, "asks who is sending", Group)
def groups_by_sender(c: Context) -> bool:
    return c.attr in SENDERS and c.of is None and c.groups > c.groups_before and not c.pinned & SENDERS


@network_rule(FOR, "asks what one host or service did", Group)
def follows_a_lead(c: Context) -> bool:
    has_lead = bool(c.pinned & (HOSTS | SERVICES | MACS))
    return has_lead and c.attr in HOSTS | SERVICES and c.groups > c.groups_before and c.of is None


@network_rule(FOR, "asks whether it worked", Group)
def asks_for_outcome(c: Context) -> bool:
    return bool(c.pinned & (HOSTS | MACS)) and c.attr in ("outcome", "event") and c.groups > c.groups_before


@network_rule(FOR, "measures volume or fan-out", Group)
def measures_traffic(c: Context) -> bool:
    is_fan_out = c.agg == "distinct" and c.of in HOSTS | PORTS and c.of != c.attr
    is_volume = c.agg in ("sum", "avg", "max") and c.of == "length"
    return (is_volume or is_fan_out) and c.attr in HOSTS | SERVICES and c.groups > c.groups_before


@network_rule(AGAINST, "does arithmetic on ports or serial numbers", Group)
def adds_up_labels(c: Context) -> bool:
    return c.of in LABELLING_NUMBERS and c.agg != "distinct"


@network_rule(AGAINST, "groups by a per-packet detail", Group)
def groups_by_detail(c: Context) -> bool:
    is_detail = c.attr in ("stream", "src_port") and c.groups > READABLE_GROUPS
    return is_detail or c.attr in ("number", "time") or (c.attr == "length" and not c.pinned)


@network_rule(AGAINST, "adds hardware addresses where the hosts are already known", Group)
def stacks_macs(c: Context) -> bool:
    return c.attr in MACS and bool(
        {*c.before.grouping.keys, *c.pinned} & HOSTS or set(c.before.grouping.keys) & MACS
    )


@network_rule(FOR, "isolates a host or a service", Filter)
def isolates_who_or_what(c: Context) -> bool:
    is_lead = c.cmp in ("==", "in") and c.attr in HOSTS | SERVICES
    return is_lead and len(c.after) >= TINY_ROWS and c.kept < NEARLY_ALL


@network_rule(AGAINST, "keeps one direction of the same exchange", Filter)
def picks_a_direction(c: Context) -> bool:
    return c.attr in DIRECTED and bool(c.pinned & (HOSTS | MACS)) and c.kept > 0.2


@network_rule(AGAINST, "leaves a lead for the bulk of the traffic", Filter, vetoes=True)
def wanders_off(c: Context) -> bool:
    earlier = (node.operation for node in c.session.nodes)
    had_lead = any(isinstance(op, Filter) and op.cmp == "==" and op.attr in HOSTS | MACS for op in earlier)
    return had_lead and not c.pinned and c.attr not in HOSTS | MACS and c.kept > 0.1


@network_rule(FOR, "looks at what got through", Filter)
def keeps_accepted(c: Context) -> bool:
    return c.term == events.ACCEPTED and c.cmp == "==" and c.kept < 0.5


@network_rule(FOR, "searches the packet summaries", Filter)
def searches_info(c: Context) -> bool:
    return c.attr == "info" and c.cmp == "contains" and len(c.after) >= TINY_ROWS and c.kept < 0.9


@network_rule(AGAINST, "filters on a short-lived client port", Filter)
def filters_on_ephemeral_port(c: Context) -> bool:
    return c.attr in PORTS - {"service_port"} and c.term.isdecimal() and int(c.term) >= FIRST_EPHEMERAL_PORT


@network_rule(AGAINST, "compares serial numbers or ports by size", Filter)
def orders_labels(c: Context) -> bool:
    return c.cmp in ORDERINGS and c.attr in LABELLING_NUMBERS


@network_rule(AGAINST, "asks for one exact length or summary", Filter)
def filters_on_detail(c: Context) -> bool:
    return c.cmp in ("==", "!=") and c.attr in ("length", "info")
