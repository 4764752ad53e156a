"""What flows are, by their definitions and by exhaustive search. Nothing here knows the ledger."""

from collections import defaultdict
from itertools import pairwise, permutations


def carries_on(arrival, departure, loss=0.35, delay=float("inf")):
    kept = departure.weight / arrival.weight
    return (
        arrival.target == departure.source
        and 0 <= departure.time - arrival.time <= delay
        and (1 - loss) * 0.9998 <= kept <= (1 - loss) ** (-1 / 3) * 1.0002
    )


def hops(edges, **limits):
    """Every pair of rows of which the second could carry on the money of the first."""
    leaving = defaultdict(list)
    for each in edges.itertuples():
        leaving[each.source].append(each)
    return {
        (arrival.Index, departure.Index)
        for arrival in edges.itertuples()
        for departure in leaving[arrival.target]
        if carries_on(arrival, departure, **limits)
    }


def longest_chains(edges, **limits):
    """Every chain of hops that cannot be made longer, as a tuple of rows."""
    onward = defaultdict(list)
    for arrival, departure in hops(edges, **limits):
        onward[arrival].append(departure)

    def extended(chain):
        longer = [(*chain, each) for each in onward.get(chain[-1], []) if each not in chain]
        return [whole for each in longer for whole in extended(each)] or [chain]

    heads = set(onward) - {each for some in onward.values() for each in some}
    return {chain for head in heads for chain in extended((head,))}


def is_chain(payments, **limits):
    """Whether some order of these few rows is a chain."""
    return any(
        all(carries_on(*pair, **limits) for pair in pairwise(order))
        for order in permutations(payments.itertuples())
    )
