"""The model-written rules that vote on whether a step would make sense to an analyst.

Each rule votes one way or abstains. None names a value: they judge the shape of a session.
"""

from atena_models.engine.operations import Back, Filter, Group, Open, Where
from atena_models.rewards.voting import AGAINST, FOR, Step, rule
from atena_parsers.column import Kind

READABLE_GROUPS = 40
TINY_ROWS = 5
SHAVING_SHARE = 0.25
NORM_SHARE = 0.6
NEARLY_ALL = 0.97
LOOKS_AT_A_PART = 3
SURVEY_LOOKS = 4  # groupings that it takes to get to know a table
WHAT_HAPPENED = ("event", "outcome", "service_port")  # in traffic, a question and not just a slice
NARROWING = (Filter, Where, Open)


@rule(FOR, "starts with an overview", Group)
def overview(step: Step) -> bool:
    return not step.path and 1 < step.groups <= READABLE_GROUPS and step.looks <= SURVEY_LOOKS


@rule(FOR, "gives a readable number of groups", Group)
def readable_groups(step: Step) -> bool:
    return step.splits and step.groups <= min(READABLE_GROUPS, len(step.after) / 3) and step.of is None


@rule(FOR, "shows a norm and its exceptions", Group)
def shows_exceptions(step: Step) -> bool:
    if step.after.groups is None or not step.splits or step.groups > READABLE_GROUPS:
        return False
    return NORM_SHARE < int(step.after.groups.sizes.max()) / len(step.after) < NEARLY_ALL


@rule(FOR, "sums up what the last filter kept", Group)
def inspects_selection(step: Step) -> bool:
    return isinstance(step.previous, NARROWING) and step.splits and step.groups <= len(step.after) / 2


@rule(AGAINST, "groups on more than three attributes", Group)
def too_many_keys(step: Step) -> bool:
    return step.keys > 3


@rule(AGAINST, "stacks up more than can be read at a glance", Filter, Where, Group, vetoes=True)
def clutters(step: Step) -> bool:
    return step.keys > 2 or len(step.after.selection.own_conditions) > 2


@rule(AGAINST, "keeps regrouping one part instead of moving on", Group, vetoes=True)
def lingers(step: Step) -> bool:
    looks_here = sum(isinstance(child.operation, Group) for child in step.source.children)
    return bool(step.before.selection.own_conditions) and looks_here >= LOOKS_AT_A_PART


@rule(AGAINST, "stacks a key that was already seen on these rows", Group)
def stacks_known_key(step: Step) -> bool:
    seen = step.session.views_of(step.before.selection)
    return bool(step.before.grouping) and any(step.attr in display.grouping.keys for display in seen)


@rule(AGAINST, "gives too many groups to read", Group)
def too_many_groups(step: Step) -> bool:
    return step.groups > READABLE_GROUPS and (step.groups > len(step.after) / 3 or step.keys > 1)


@rule(AGAINST, "splits no group", Group)
def splits_nothing(step: Step) -> bool:
    return not step.splits


@rule(AGAINST, "groups by an identifier or by free text", Group)
def groups_by_identifier(step: Step) -> bool:
    return step.is_identifier(step.attr) or step.table.kind(step.attr) is Kind.PROSE


@rule(AGAINST, "groups by an attribute that is mostly empty", Group)
def groups_by_nulls(step: Step) -> bool:
    return step.spread.nulls > 0.8 * step.spread.total


@rule(AGAINST, "groups a handful of rows", Group)
def groups_a_handful(step: Step) -> bool:
    return len(step.after) < 2 * TINY_ROWS


@rule(AGAINST, "groups much the same rows in the same way again", Group)
def regroups(step: Step) -> bool:
    keys, size = set(step.after.grouping.keys), len(step.after)
    displays = (node.display for node in step.session.nodes)
    return any(set(d.grouping.keys) == keys and 0.9 * size <= len(d) <= 1.1 * size for d in displays)


@rule(AGAINST, "splits the rows just as an earlier grouping did", Group, vetoes=True)
def mirrors(step: Step) -> bool:
    if step.after.groups is None or not step.splits:
        return False
    same_rows = step.session.views_of(step.after.selection)
    return any(d.groups is not None and d.groups.shape == step.after.groups.shape for d in same_rows)


@rule(AGAINST, "aggregates something that is no measure", Group)
def aggregates_no_measure(step: Step) -> bool:
    if step.of is None:
        return False
    is_measure = step.table.kind(step.of) in (Kind.NUMBER, Kind.TIME)
    return step.of == step.attr or (step.is_identifier(step.of) if step.agg == "distinct" else not is_measure)


@rule(FOR, "drills into one of the groups on display", Filter)
def drills_into_group(step: Step) -> bool:
    return step.cmp == "==" and step.is_on_a_key and len(step.after) >= TINY_ROWS and step.kept < NEARLY_ALL


@rule(FOR, "keeps a substantial part", Filter)
def keeps_a_part(step: Step) -> bool:
    is_substantial = len(step.after) >= 4 * TINY_ROWS and 0.02 < step.kept < 0.9
    return step.cmp in ("==", "contains", "in") and is_substantial


@rule(FOR, "sets the dominant group aside", Filter)
def excludes_dominant(step: Step) -> bool:
    return step.cmp == "!=" and step.is_on_a_key and step.kept < 0.6 and len(step.after) >= TINY_ROWS


@rule(AGAINST, "leaves only a handful of rows", *NARROWING)
def leaves_a_handful(step: Step) -> bool:
    return len(step.after) < min(TINY_ROWS, len(step.before) / 10)


@rule(AGAINST, "removes almost nothing", Filter, Where)
def removes_little(step: Step) -> bool:
    return step.kept > (0.8 if step.cmp.startswith("!") else NEARLY_ALL)


@rule(AGAINST, "narrows a second time to little effect", Filter, vetoes=True)
def shaves(step: Step) -> bool:
    return bool(step.before.selection.own_conditions) and step.kept > SHAVING_SHARE


@rule(AGAINST, "filters on an identifier", Filter)
def filters_on_identifier(step: Step) -> bool:
    if "contains" in step.cmp:
        return False
    is_time = step.table.kind(step.attr) is Kind.TIME
    return step.cmp in ("==", "!=") if is_time else step.is_identifier(step.attr)


@rule(AGAINST, "filters on the same attribute again", Filter)
def filters_again(step: Step) -> bool:
    return any(isinstance(op, Filter) and op.attr == step.attr for op in step.path)


@rule(AGAINST, "piles a third filter on without a look", Filter, Where)
def piles_filters(step: Step) -> bool:
    return len(step.path) >= 2 and all(isinstance(op, NARROWING) for op in step.path[-2:])


@rule(AGAINST, "filters before any overview", Filter, Where)
def filters_blindly(step: Step) -> bool:
    return step.previous is None


@rule(AGAINST, "drills into the bulk before a look around", Filter, vetoes=True)
def drills_early(step: Step) -> bool:
    is_early = step.previous is not None and step.looks < SURVEY_LOOKS and not step.pinned
    is_question = step.table.is_network and step.attr in WHAT_HAPPENED
    is_bulk = step.cmp == "==" and step.kept > 0.05 and not is_question
    return is_early and is_bulk and step.is_on_a_key


@rule(AGAINST, "surveys on and on, and never looks closer", Group, vetoes=True)
def never_narrows(step: Step) -> bool:
    return step.looks > SURVEY_LOOKS and not step.session.count(*NARROWING)


@rule(AGAINST, "goes more than five operations deep", Filter, Where, Group)
def too_deep(step: Step) -> bool:
    return len(step.path) >= 5


@rule(FOR, "backs out of a finished look", Back)
def backs_out(step: Step) -> bool:
    return isinstance(step.source.operation, Group) or bool(step.source.children)


@rule(FOR, "returns to the whole, to see another side of it", Back)
def returns_to_whole(step: Step) -> bool:
    return len(step.path) == 1 and backs_out(step)


@rule(FOR, "climbs out of a deep branch", Back)
def climbs_out(step: Step) -> bool:
    return len(step.path) >= 3


@rule(AGAINST, "drops a filter without a look at what it kept", Back)
def abandons_filter(step: Step) -> bool:
    unseen = isinstance(step.source.operation, NARROWING) and not step.source.children
    return unseen and len(step.before) > 4 * TINY_ROWS
