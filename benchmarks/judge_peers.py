"""Runs ppi-python and ssepy for judge.py. ssepy needs numpy 1, so this runs in an environment of its own."""

import json
import sys
import warnings

import numpy as np
from ppi_py import ppi_mean_ci
from ssepy import ModelPerformanceEvaluator

LABELS = 150


class Bands:
    """The clustering that ssepy is given: the same bands of scores that evalstrata's cells use."""

    def __init__(self, cuts):
        self.cuts = cuts

    def fit(self, scores):
        self.labels_ = self.predict(scores)
        return self

    def predict(self, scores):
        return np.digitize(np.ravel(scores), self.cuts)

    fit_predict = predict


def main(request_file):
    with open(request_file) as file:  # noqa: PTH123
        request = json.load(file)
    human, scores = np.array(request["human"], float), np.array(request["scores"], float)
    np.random.seed(0)
    warnings.simplefilter("ignore")
    evaluator = ModelPerformanceEvaluator(Yh=scores, budget=LABELS)
    evaluator.stratify_data(Bands(request["cuts"]), X=scores)
    evaluator.allocate_budget("proportional")
    results = {"ppi-python": [], "ssepy": []}
    for _ in range(request["draws"]):
        order = np.random.permutation(len(human))
        labelled, others = order[:LABELS], order[LABELS:]
        low, high = (
            float(np.ravel(end)[0])
            for end in ppi_mean_ci(human[labelled], scores[labelled], scores[others], alpha=0.05)
        )
        results["ppi-python"].append([(low + high) / 2, low, high])
        rate, variance = (
            float(np.ravel(part)[0]) for part in evaluator.compute_estimate(human[evaluator.sample("ssrs")])
        )
        results["ssepy"].append([rate, rate - 1.96 * variance**0.5, rate + 1.96 * variance**0.5])
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
