"""The model-written rules that hold for network traffic alone."""

from functools import partial

from atena_models.engine.operations import ORDERINGS, Filter, Group
from atena_models.rewards.rules import NEARLY_ALL, READABLE_GROUPS, TINY_ROWS
from atena_models.rewards.voting import AGAINST, FOR, Step, rule
from atena_parsers import events
from atena_parsers.conversations import FIRST_EPHEMERAL_PORT

network_rule = partial(rule, network_only=True)

HOSTS = {"src_ip", "dst_ip", "host", "client", "server", "src_net", "dst_net"}
SERVICES = {"protocol", "transport", "event", "outcome", "name", "domain", "dst_port", "service_port"}
PORTS = {"src_port", "dst_port", "port", "service_port"}
MACS = {"src_mac", "dst_mac", "mac"}
LABELLING_NUMBERS = {"number", "stream", *PORTS}
SENDERS = {"src_ip", "src_mac", "client"}
DIRECTED = {"src_ip", "dst_ip", "src_mac", "dst_mac", "src_net", "dst_net"}


@network_rule(FOR, "asks who talks, or over what", Group)
def groups_by_who_or_what(step: Step) -> bool:
    is_plain = step.of is None and step.splits and step.keys <= 2
    return is_plain and step.attr in (HOSTS | SERVICES) - {"outcome"}


@network_rule(FOR, "asks who is sending", Group)
def groups_by_sender(step: Step) -> bool:
    return step.attr in SENDERS and step.of is None and step.splits and not step.pinned & SENDERS


@network_rule(FOR, "asks what one host or service did", Group)
def follows_a_lead(step: Step) -> bool:
    has_lead = bool(step.pinned & (HOSTS | SERVICES | MACS))
    return has_lead and step.attr in HOSTS | SERVICES and step.splits and step.of is None


@network_rule(FOR, "asks whether it worked", Group)
def asks_for_outcome(step: Step) -> bool:
    return bool(step.pinned & (HOSTS | MACS)) and step.attr in ("outcome", "event") and step.splits


@network_rule(FOR, "measures volume or fan-out", Group)
def measures_traffic(step: Step) -> bool:
    is_fan_out = step.agg == "distinct" and step.of in HOSTS | PORTS and step.of != step.attr
    is_volume = step.agg in ("sum", "avg", "max") and step.of == "length"
    return (is_volume or is_fan_out) and step.attr in HOSTS | SERVICES and step.splits


@network_rule(AGAINST, "does arithmetic on ports or serial numbers", Group)
def adds_up_labels(step: Step) -> bool:
    return step.of in LABELLING_NUMBERS and step.agg != "distinct"


@network_rule(AGAINST, "groups by a per-packet detail", Group)
def groups_by_detail(step: Step) -> bool:
    is_detail = step.attr in ("stream", "src_port") and step.groups > READABLE_GROUPS
    return is_detail or step.attr in ("number", "time") or (step.attr == "length" and not step.pinned)


@network_rule(AGAINST, "adds hardware addresses where the hosts are already known", Group)
def stacks_macs(step: Step) -> bool:
    grouped = set(step.before.grouping.keys)
    return step.attr in MACS and bool((grouped | step.pinned) & HOSTS or grouped & MACS)


@network_rule(FOR, "isolates a host or a service", Filter)
def isolates_who_or_what(step: Step) -> bool:
    is_lead = step.cmp in ("==", "in") and step.attr in HOSTS | SERVICES
    return is_lead and len(step.after) >= TINY_ROWS and step.kept < NEARLY_ALL


@network_rule(AGAINST, "keeps one direction of the same exchange", Filter)
def picks_a_direction(step: Step) -> bool:
    return step.attr in DIRECTED and bool(step.pinned & (HOSTS | MACS)) and step.kept > 0.2


@network_rule(AGAINST, "leaves a lead for the bulk of the traffic", Filter, vetoes=True)
def wanders_off(step: Step) -> bool:
    earlier = (node.operation for node in step.session.nodes)
    had_lead = any(isinstance(op, Filter) and op.cmp == "==" and op.attr in HOSTS | MACS for op in earlier)
    return had_lead and not step.pinned and step.attr not in HOSTS | MACS and step.kept > 0.1


@network_rule(FOR, "looks at what got through", Filter)
def keeps_accepted(step: Step) -> bool:
    return step.term == events.ACCEPTED and step.cmp == "==" and step.kept < 0.5


@network_rule(FOR, "searches the packet summaries", Filter)
def searches_info(step: Step) -> bool:
    return step.attr == "info" and step.cmp == "contains" and len(step.after) >= TINY_ROWS and step.kept < 0.9


@network_rule(AGAINST, "filters on a short-lived client port", Filter)
def filters_on_ephemeral_port(step: Step) -> bool:
    return (
        step.attr in PORTS - {"service_port"}
        and step.term.isdecimal()
        and int(step.term) >= FIRST_EPHEMERAL_PORT
    )


@network_rule(AGAINST, "compares serial numbers or ports by size", Filter)
def orders_labels(step: Step) -> bool:
    return step.cmp in ORDERINGS and step.attr in LABELLING_NUMBERS


@network_rule(AGAINST, "asks for one exact length or summary", Filter)
def filters_on_detail(step: Step) -> bool:
    return step.cmp in ("==", "!=") and step.attr in ("length", "info")
