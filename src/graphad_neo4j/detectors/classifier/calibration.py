"""From votes to probabilities: beta calibration (Kull and others, 2017), with a prior.

Where labels are few the prior holds, so the order of the votes stays, and the detectors keep
their say. Where they are many, they decide.
"""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit, logit

from graphad_neo4j.arrays import Array, Floats

_LEAST_VOTE = 1e-3
_MOST_SURPRISE = 8.0
_SLOPE_OF_SURPRISE = 0.5
_DOUBT = 0.4
# Even where the labels show nothing, the votes break ties.
_LEAST_SLOPE = 0.01


def evidence(votes: Floats, surprise: Floats) -> Floats:
    """From a column of votes per forest: two columns for each, the surprise, and ones."""
    yes, no = np.log(votes + _LEAST_VOTE), np.log(1 - votes + _LEAST_VOTE)
    return np.column_stack([yes, -no, np.minimum(surprise, _MOST_SURPRISE), np.ones(len(votes))])


def calibrate(evidence: Floats, anomalous: Array, weights: Floats, hidden: Floats) -> Floats:
    """The slopes for `probability`.

    `hidden` is the chance that a row would not be marked though it is an anomaly. So the chance
    of a mark is the probability times 1 − hidden (Elkan and Noto, 2008).
    """
    votes = evidence.shape[1] - 2
    prior = np.array([*[2 / votes] * votes, _SLOPE_OF_SURPRISE, 0])
    firmness = np.array([*[_DOUBT**-2] * (votes + 1), 1e-2])
    with np.errstate(divide="ignore"):
        log_hidden = np.log(hidden)

    def loss(slopes: Floats) -> tuple[float, Floats]:
        odds, pull = evidence @ slopes, firmness * (slopes - prior)
        fit = log_expit(-odds) + np.where(anomalous, odds, -log_expit(-odds - log_hidden))
        errors = expit(odds) - np.where(anomalous, 1, expit(odds + log_hidden))
        return pull @ (slopes - prior) / 2 - weights @ fit, pull + (weights * errors) @ evidence

    # From below, since far above there is a plateau on which all rows are hidden anomalies.
    start = np.append(prior[:-1], -np.max(evidence @ prior, initial=0))
    bounds = [*[(_LEAST_SLOPE, None)] * votes, (0, None), (None, None)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x


def excess(probabilities: Floats, mean: float) -> float:
    """By how much the log odds must fall for the probabilities to average `mean` at most."""
    if probabilities.mean() <= mean:
        return 0.0
    odds = logit(probabilities.clip(max=1 - 1e-12))
    return float(brentq(lambda fall: expit(odds - fall).mean() - mean, -1, 100))


def probability(evidence: Floats, slopes: Floats) -> Floats:
    # Summed row by row, so that a node's last digits do not depend on which others are scored.
    return np.asarray(expit((evidence * slopes).sum(axis=1)))
