"""Random small tables, and their sets as Python sets of row numbers."""

from hypothesis import strategies as st

from atena_models.engine.selection import Selection
from tests.tables import packets_table, session_after

ADDRESSES = ["10.0.0.2", "10.0.0.10", "10.0.1.1", "10.9.0.1", "192.0.2.7", "2001:db8::1", None]
VALUES = {
    "src_ip": st.sampled_from(ADDRESSES),
    "dst_ip": st.sampled_from(ADDRESSES),
    "dst_port": st.sampled_from([22, 53, 80, None]),
    "protocol": st.sampled_from(["DNS", "HTTP", "SSH"]),
    "length": st.integers(60, 70),
}


@st.composite
def packets(draw):
    """A list of rows, and the table of them."""
    rows = draw(st.lists(st.fixed_dictionaries(VALUES), min_size=2, max_size=40))
    return rows, packets_table(**{attr: [row[attr] for row in rows] for attr in VALUES})


def equal_to(attr, value):
    return f"filter {attr} == {'null' if value is None else value}"


def rows_of(table, *operations):
    return set(session_after(table, *operations).display.selection.rows.tolist())


def listed(table, *operations):
    """The rows of each set on display. Their conditions, sizes and members must all agree."""
    sets, whole = session_after(table, *operations).display.sets, Selection.of(table)
    found = [set(whole.where(*itemset.conditions).rows.tolist()) for itemset in sets]
    assert [len(rows) for rows in found] == [itemset.size for itemset in sets]
    members = sorted(zip(*(each.tolist() for each in sets.members(whole.rows)), strict=True))
    assert members == sorted((row, index) for index, rows in enumerate(found) for row in rows)
    return found


def predicates(table, *operations):
    return session_after(table, *operations).display.sheet.values()["predicates"].to_pylist()
