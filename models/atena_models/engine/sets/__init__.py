"""DORA's operators. Each takes the rows of a display as one set and returns a list of sets."""

from atena_models.engine.itemsets import Itemsets
from atena_models.engine.operations import Distribution, Facet, Neighbors, SetOperation, Superset
from atena_models.engine.selection import Selection
from atena_models.engine.sets.distribution import distribution
from atena_models.engine.sets.facet import facet
from atena_models.engine.sets.listing import SetList
from atena_models.engine.sets.neighbors import neighbors
from atena_models.engine.sets.superset import superset

__all__ = ["Itemsets", "SetList", "set_list"]


def set_list(selection: Selection, operation: SetOperation) -> SetList:
    return selection.remembered(_set_list, operation)


def _set_list(selection: Selection, operation: SetOperation) -> SetList:
    match operation:
        case Facet(attrs):
            sets = facet(selection, attrs)
        case Superset(k):
            sets = superset(selection, k)
        case Neighbors(attr):
            sets = neighbors(selection, attr)
        case Distribution():
            sets = distribution(selection)
    return SetList(selection, sets=sets)
