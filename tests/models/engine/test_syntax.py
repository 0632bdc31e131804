import pytest
from hypothesis import given
from hypothesis import strategies as st

from atena_models.engine.operations import (
    AGGREGATES,
    COMPARISONS,
    Back,
    Distribution,
    Facet,
    Filter,
    Group,
    Neighbors,
    Open,
    Superset,
)
from atena_models.engine.syntax import parse
from atena_parsers.errors import AtenaError
from atena_parsers.text import printable

awkward = st.sampled_from(
    ["null", "", " a", "a ", '"', "'x'", "in", "count", "=", "a,b", "\x1b[2J", "\u202e", "\\"]
)
texts = st.text() | awkward
operations = st.one_of(
    st.builds(Filter, texts, st.sampled_from(COMPARISONS), st.none() | texts),
    st.builds(Group, texts),
    st.builds(Group, texts, st.sampled_from(AGGREGATES[1:]), texts),
    st.builds(Facet, st.lists(texts, min_size=1, max_size=3).map(tuple)),
    st.builds(Neighbors, texts),
    st.builds(Superset, st.integers(1, 99)),
    st.builds(Open, st.integers(1, 99)),
    st.just(Back()),
    st.just(Distribution()),
)


@given(st.lists(operations, min_size=10, max_size=10))
def test_the_text_form_reads_back_and_is_safe_to_print(batch):
    for operation in batch:
        assert parse(str(operation)) == operation
        assert printable(str(operation)) == str(operation)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("filter length>=100", Filter("length", ">=", "100")),
        ("  FILTER info CONTAINS Echo (ping) reply ", Filter("info", "contains", "Echo (ping) reply")),
        ("filter info !contains 'a b'", Filter("info", "!contains", "a b")),
        ('filter "Flow Duration" < 3', Filter("Flow Duration", "<", "3")),
        ("filter origin in LAX, SFO", Filter("origin", "in", "LAX, SFO")),
        ("filter src_port == null", Filter("src_port", "==", None)),
        ("group protocol count number", Group("protocol")),
    ],
)
def test_reads_what_people_type(typed, meant):
    assert parse(typed) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "unknown operation"),
        ("sort length", "unknown operation 'sort'"),
        ("filter length", "expected: filter ATTR"),
        ("filter length <=", "expected: filter ATTR"),
        ("filter length === 3", "expected: filter ATTR"),
        ("filter origin LAX", "expected: filter ATTR"),
        ("group protocol sum", "sum needs an attribute"),
        ("group protocol median length", "expected: group ATTR"),
        ("open 0", "expected: open N"),
        (r'filter info == "\q"', "bad escape"),
    ],
)
def test_a_wrong_operation_names_the_cause(typed, cause):
    with pytest.raises(AtenaError, match=cause):
        parse(typed)
