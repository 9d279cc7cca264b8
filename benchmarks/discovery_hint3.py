"""What discovery finds among real chatbot failures, beside k-means on the same messages.

    python benchmarks/discovery_hint3.py HINT3.parquet

The file has HINT3's test queries (Haptik, ODbL 1.0) with the columns `bot`, `text`, `intent`, and `<system>_pass`
for each published system. A message is troubled where the system's prediction is not the labelled intent.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from tabulate import tabulate

from evalstrata.discovery.clusters import MOST_CLUSTERS, Message, find_clusters
from evalstrata.discovery.terms import terms_of

SYSTEMS = ("dialogflow", "luis", "rasa", "haptik", "bert")
SHOWN = "dialogflow"
TOP = 5
SPLITS = 10


def discover(texts, failed):
    pairs = enumerate(zip(texts, failed, strict=True))
    return find_clusters([Message(text, str(number), bool(bad)) for number, (text, bad) in pairs])


def flagged_by_discovery(texts, failed, unseen):
    terms = {term for cluster in discover(texts, failed)[:TOP] for term in cluster.filter_terms}
    return np.array([not terms.isdisjoint(terms_of(text)) for text in unseen])


def flagged_by_k_means(texts, failed, unseen):
    """With the same terms, and its clusters ranked by the same excess of failures."""
    vectors = TfidfVectorizer(analyzer=terms_of).fit(texts)
    model = KMeans(MOST_CLUSTERS, n_init=3, random_state=0).fit(vectors.transform(texts[failed]))
    excess = np.bincount(model.predict(vectors.transform(texts)), failed - failed.mean(), MOST_CLUSTERS)
    return np.isin(model.predict(vectors.transform(unseen)), np.argsort(-excess)[:TOP])


def held_out(rows):
    """Clusters come from half of the messages, and are judged on the other half."""
    texts, totals = rows["text"].to_numpy(), {}
    for system in SYSTEMS:
        failed = ~rows[f"{system}_pass"].to_numpy(bool)
        for seed in range(SPLITS):
            seen = np.random.default_rng(seed).random(len(rows)) < 0.5
            for name, flag in (("discovery", flagged_by_discovery), ("k-means", flagged_by_k_means)):
                flagged, bad = flag(texts[seen], failed[seen], texts[~seen]), failed[~seen]
                totals[name] = totals.get(name, 0) + np.array(
                    [(flagged & bad).sum(), flagged.sum(), bad.sum(), len(bad)]
                )
    return [
        {"top five of": name, "fail": hits / flagged, "all messages fail": bad / every, "of the failures": hits / bad}
        for name, (hits, flagged, bad, every) in totals.items()
    ]


def main(path):
    for bot, rows in pd.read_parquet(path).groupby("bot"):
        failed, intents = ~rows[f"{SHOWN}_pass"].to_numpy(bool), rows["intent"].to_numpy()
        print(f"\n{bot}: {SHOWN} fails {failed.sum()} of {len(rows)}\n")
        found = [
            {
                "terms": ", ".join(cluster.telling_terms),
                "failures": len(cluster.members),
                "rate": cluster.trouble_rate,
                "beyond noise": cluster.beyond_noise,
                "commonest intent": "{} ({})".format(*Counter(intents[cluster.members]).most_common(1)[0]),
            }
            for cluster in discover(rows["text"], failed)[:TOP]
        ]
        print(tabulate(found, "keys", floatfmt=".2f"), tabulate(held_out(rows), "keys", floatfmt=".2f"), sep="\n\n")


if __name__ == "__main__":
    main(sys.argv[1])
