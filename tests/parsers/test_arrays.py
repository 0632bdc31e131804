import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atena_parsers.arrays import factorize, flow_ids, grouped_order, in_order_of_appearance


@given(st.lists(st.integers(-(2**63), 2**63 - 1), max_size=200), st.sampled_from([1, 30]))
def test_factorize_is_numpys_unique(keys, copies):
    keys = np.array(keys * copies, np.int64)
    codes, distinct = factorize(keys)
    expected, places = np.unique(keys, return_inverse=True)
    assert (distinct.tolist(), codes.tolist()) == (expected.tolist(), places.tolist())


@given(st.lists(st.integers(0, 9)))
def test_order_and_numbering(groups):
    array, appearance = np.array(groups, np.int32), list(dict.fromkeys(groups))
    numbers, first_rows = in_order_of_appearance(array)
    assert grouped_order(array).tolist() == sorted(range(len(groups)), key=groups.__getitem__)
    assert numbers.tolist() == [appearance.index(group) for group in groups]
    assert first_rows.tolist() == [groups.index(group) for group in appearance]


hosts, ports = st.sampled_from([0, 1, 2**32 - 1]), st.sampled_from([0, 1, 65535])


@given(st.lists(st.tuples(hosts, hosts, ports, ports, st.integers(0, 3)), min_size=1, max_size=60))
def test_rows_share_a_flow_exactly_when_they_share_both_ends(packets):
    src, dst, sport, dport, kind = np.array(packets, np.uint32).T
    ids, _ = flow_ids((src, dst), (sport, dport), kind)
    ends = [(frozenset([(a, p), (b, q)]), k) for a, b, p, q, k in packets]
    assert len(set(ids.tolist())) == len(set(ends)) == len(set(zip(ids.tolist(), ends, strict=True)))
