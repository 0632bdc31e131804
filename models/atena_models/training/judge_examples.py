"""Leads with their true familiarity, for the judge to learn from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from atena_models.agents.scout.features import features_of
from atena_models.agents.scout.judge import ROLES, matrix
from atena_models.agents.scout.leads import Leads
from atena_models.agents.scout.suspects import leads_in
from atena_models.engine.selection import Selection
from atena_models.scenarios import generate
from atena_models.training.excerpts import Labelled, Truth
from atena_models.words.part import Part
from atena_models.words.parties import leading_parties
from atena_models.words.spoofing import spoof_in
from atena_parsers.addresses import MAC_PATTERN
from atena_parsers.column import Rows

MOST_TOUCHING, MOST_INNOCENT = 40, 120  # leads kept from one table
TELLS_KIND = 0.25  # the least familiarity at which a lead is taught its incident's kind and roles
UNKNOWN = -1


@dataclass(frozen=True)
class Examples:
    features: NDArray[np.float16]
    familiarity: NDArray[np.float32]
    hostility: NDArray[np.float32]
    roles: NDArray[np.float32]
    kinds: NDArray[np.int64]  # UNKNOWN where a lead is taught neither kind nor roles

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def feature_names() -> tuple[str, ...]:
    leads = leads_in(Selection.of(generate(0, packets=200).table()))
    assert leads is not None
    return tuple(features_of(leads))


def examples_from(labelled: Labelled, features: Sequence[str], kinds: Sequence[str]) -> Examples | None:
    whole, truths = Selection.of(labelled.table), labelled.truths
    if (leads := leads_in(whole)) is None:
        return None
    overlaps = np.array([leads.overlap(truth.rows) for truth in truths] or np.zeros((1, 2, len(leads))))
    fits = overlaps.prod(axis=1)
    familiarity, hostility = fits.max(axis=0), overlaps[:, 0].sum(axis=0).clip(max=1)
    kept = _kept(leads, familiarity)
    roles, labels = np.zeros((len(kept), len(ROLES)), np.float32), np.full(len(kept), UNKNOWN)
    for place in np.flatnonzero(familiarity[kept] >= TELLS_KIND):
        truth = truths[fits[:, kept[place]].argmax()]
        if truth.kind in kinds:
            labels[place], roles[place] = kinds.index(truth.kind), _roles(whole, leads, kept[place], truth)
    described = matrix(features_of(leads), features, kept).astype(np.float16)
    return Examples(
        described, familiarity[kept].astype(np.float32), hostility[kept].astype(np.float32), roles, labels
    )


def _kept(leads: Leads, familiarity: NDArray[np.floating]) -> Rows:
    """The best fits and some poor ones; of the innocent, mostly the larger, which are the likelier alarms."""
    luck = np.random.default_rng(len(leads)).random(len(leads))
    touching, innocent = np.flatnonzero(familiarity > 0), np.flatnonzero(familiarity == 0)
    touching = touching[np.argsort(-(familiarity + 0.05 * luck)[touching])[:MOST_TOUCHING]]
    weight = np.log1p(leads.sum(leads.talks.sizes)) * np.log1p(leads.sizes)
    return np.concatenate([touching, innocent[np.argsort((luck / weight)[innocent])[:MOST_INNOCENT]]])


def _roles(whole: Selection, leads: Leads, lead: int, truth: Truth) -> list[bool]:
    part = Part(whole.table, whole.where(*leads.filters(lead)).rows)
    blames_mac = any(re.fullmatch(MAC_PATTERN, actor) for actor in truth.actors)
    spoof = spoof_in(part) if blames_mac else None
    return [party in truth.actors for party in (*leading_parties(part), spoof and spoof.parties[0])]
