"""Groups troubled conversations by the words that set them apart from the untroubled.

A cluster starts from the term that marks trouble best, and takes in terms that keep its company.
Its conversations then leave, and the next starts. So a cluster is what its filter matches, and a
common topic with the usual amount of trouble cannot crowd out a rare one that nearly always fails.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy
from sklearn.feature_extraction.text import CountVectorizer

from evalstrata.discovery.terms import terms_of

MOST_CLUSTERS = 15
MOST_FILTER_TERMS = 5
MOST_TELLING_TERMS = 6
# A term is stored in a mart, so it must not be one customer's name or secret.
FEWEST_CUSTOMERS = 5
FALSE_ALARMS = 0.05

Mask = NDArray[np.bool_]
Numbers = NDArray[Any]


class Message(NamedTuple):
    """`weight` is how many conversations this sampled one stands for."""

    text: str
    customer: str
    troubled: bool
    weight: float = 1


@dataclass(frozen=True)
class Cluster:
    """`members` are the places of its troubled messages. `excess` is its trouble beyond the usual rate."""

    members: list[int]
    filter_terms: list[str]
    telling_terms: list[str]
    conversations: float
    trouble_rate: float
    usual_trouble_rate: float
    excess: float
    beyond_noise: bool


def find_clusters(messages: Sequence[Message]) -> list[Cluster]:
    if not any(message.troubled and terms_of(message.text) for message in messages):
        return []
    sample = _Sample(messages)
    left = np.ones(len(messages), bool)
    clusters: list[Cluster] = []
    while len(clusters) < MOST_CLUSTERS and (terms := sample.next_terms(left)):
        inside = left & sample.having(terms)
        clusters.append(sample.describe(terms, inside, left))
        left &= ~inside
    return sorted(clusters, key=lambda found: (not found.beyond_noise, -round(found.excess), -found.conversations))


class _Sample:
    def __init__(self, messages: Sequence[Message]) -> None:
        vectorizer = CountVectorizer(analyzer=terms_of, binary=True)
        vectorizer.fit(message.text for message in messages if message.troubled)
        has_term = vectorizer.transform(message.text for message in messages).tocsc()
        _, customers = np.unique([message.customer for message in messages], return_inverse=True)
        users = np.split(customers[has_term.indices], has_term.indptr[1:-1])
        shared = np.array([len(set(each.tolist())) >= FEWEST_CUSTOMERS for each in users])
        self.has_term, self.terms = has_term[:, shared], vectorizer.get_feature_names_out()[shared]
        self.troubled = np.array([message.troubled for message in messages])
        self.weights = np.array([message.weight for message in messages], float)

    @property
    def noise(self) -> float:
        """The contrast that chance seldom reaches: a normal tail bound, over all the terms that could be picked."""
        return 2 * log(len(self.terms) / FALSE_ALARMS)

    def counts(self, among: Mask) -> Numbers:
        return np.asarray(self.has_term.T @ among.astype(float))

    def having(self, terms: list[int]) -> Mask:
        return np.asarray(self.has_term[:, terms].sum(axis=1)).ravel() > 0

    def contrast(self, these: Mask, those: Mask) -> Numbers:
        return _g_statistic(self.counts(these), these.sum(), self.counts(those), those.sum())

    def next_terms(self, left: Mask) -> list[int]:
        bad, good = left & self.troubled, left & ~self.troubled
        sizes = self.counts(bad)
        if not (sizes >= FEWEST_CUSTOMERS).any():
            return []
        evidence = self.contrast(bad, good)
        excess = np.round(sizes - self.counts(left) * bad.sum() / left.sum(), 6)
        # Weak evidence favours small flukes, so there the excess decides, and then the size.
        ranking = sizes, excess, evidence * (evidence > self.noise), sizes >= FEWEST_CUSTOMERS
        terms = [int(np.lexsort(ranking)[-1])]
        while len(terms) < MOST_FILTER_TERMS:
            outside = ~self.having(terms)
            gained, diluted = self.counts(bad & outside), self.counts(good & outside)
            odds = (bad & ~outside).sum() / ((good & ~outside).sum() + 1)
            # Half of a companion's trouble is in the cluster already, and the rest is much as troubled.
            fits = (2 * gained <= sizes) & (gained >= FEWEST_CUSTOMERS) & (2 * gained >= odds * diluted)
            fits &= _g_statistic(gained, bad.sum(), diluted, good.sum()) > 2 * log(1 / FALSE_ALARMS)
            if not fits.any():
                break
            terms.append(int(np.argmax(gained * fits)))
        return terms

    def describe(self, terms: list[int], inside: Mask, left: Mask) -> Cluster:
        members = inside & self.troubled
        size, traffic = self.weights[members].sum(), self.weights[inside].sum()
        usual = self.weights[self.troubled].sum() / self.weights.sum()
        evidence = self.contrast(left & self.troubled, left & ~self.troubled)[terms[0]]
        return Cluster(
            members=np.flatnonzero(members).tolist(),
            filter_terms=self.terms[terms].tolist(),
            telling_terms=self._telling(terms[0], members),
            conversations=float(size),
            trouble_rate=float(size / traffic),
            usual_trouble_rate=float(usual),
            excess=float(size - usual * traffic),
            beyond_noise=bool(size > usual * traffic and evidence > self.noise),
        )

    def _telling(self, seed: int, members: Mask) -> list[str]:
        telling = self.contrast(members, ~members) * (self.counts(members) >= max(2, members.sum() / 10))
        chosen: list[str] = []
        for term in self.terms[[seed, *(t for t in np.argsort(-telling, kind="stable")[:50] if telling[t])]]:
            if not set(term.split()) <= set(" ".join(chosen).split()):
                chosen = [*(word for word in chosen if word not in term.split()), term]
        return chosen[:MOST_TELLING_TERMS]


def _g_statistic(hits: Numbers, total: int, other_hits: Numbers, other_total: int) -> Numbers:
    """The likelihood-ratio statistic for a term being commoner in the first group. Zero where it is not."""

    def likelihood(found: Numbers, among: int) -> Numbers:
        rate = found / max(among, 1)
        return np.asarray(xlogy(found, rate) + xlogy(among - found, 1 - rate))

    apart = likelihood(hits, total) + likelihood(other_hits, other_total)
    together = likelihood(hits + other_hits, total + other_total)
    return np.where(hits * other_total > other_hits * total, 2 * (apart - together), 0)
