"""Laundering shapes, and the innocent affairs that look like them.

Each function makes the payments among the accounts that it is given.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.datasets.ledger import Ledger


class Shape(NamedTuple):
    make: Callable[[Ledger, Ints], None]
    fewest: int
    most: int


def _round_trip(ledger: Ledger, members: Ints) -> None:
    """A sum goes round and comes home, less a commission at each step."""
    steps = len(members) * int(ledger.rng.integers(1, 3))
    amount = ledger.around(12_000, 0.5) * np.cumprod(ledger.rng.uniform(0.97, 0.995, steps))
    payer, payee = np.resize(members, steps), np.resize(np.roll(members, -1), steps)
    ledger.pay(payer, payee, amount, ledger.spell(steps, 8))


def _fan_in(ledger: Ledger, members: Ints) -> None:
    """Many send similar sums to one collector within days."""
    count = len(members) - 1
    amount = ledger.around(ledger.around(3000, 0.4), 0.12, count)
    ledger.pay(members[1:], members[0], amount, ledger.spell(count, 5))


def _fan_out(ledger: Ledger, members: Ints) -> None:
    """One splits a sum among many within days."""
    count = len(members) - 1
    amount = ledger.around(ledger.around(3000, 0.4), 0.12, count)
    ledger.pay(members[0], members[1:], amount, ledger.spell(count, 3))


def _scatter_gather(ledger: Ledger, members: Ints) -> None:
    """A sum is split among go-betweens, who all pass it on to one account."""
    between = members[1:-1]
    amount = ledger.around(ledger.around(5500, 0.4), 0.2, len(between))
    out, onward = ledger.spell(2 * len(between), 6).reshape(2, -1)
    ledger.pay(members[0], between, amount, out)
    ledger.pay(between, members[-1], amount * ledger.rng.uniform(0.95, 0.99, len(between)), onward)


def _peel_chain(ledger: Ledger, members: Ints) -> None:
    """A sum moves down a chain, and each link peels a little off to an account on the side."""
    links = len(members) // 2 + 1
    chain, side = members[:links], members[links:]
    amount = ledger.around(25_000, 0.5) * np.cumprod(ledger.rng.uniform(0.85, 0.94, links))
    time = ledger.spell(2 * links, 10).reshape(-1, 2)
    ledger.pay(chain[:-1], chain[1:], amount[:-1], time[:-1, 0])
    peeled = slice(len(side))
    ledger.pay(chain[1:][peeled], side, -np.diff(amount)[peeled], time[peeled, 1])


def _dense_ring(ledger: Ledger, members: Ints) -> None:
    """Nearly everyone pays nearly everyone, for weeks."""
    payer, payee = _pairs(ledger, members, 0.8)
    amount = ledger.around(ledger.around(1800, 0.4), 0.5, len(payer))
    ledger.pay(payer, payee, amount, ledger.spell(len(payer), 30))


def _huge_transfer(ledger: Ledger, members: Ints) -> None:
    ledger.pay(members[0], members[1], ledger.around(220_000, 0.4), ledger.spell(1, 1))


def _family_loan(ledger: Ledger, members: Ints) -> None:
    """A loan is spent, and some of it is paid back every month."""
    lender, borrower, seller = members
    loan = ledger.around(11_000, 0.6).round(-2)
    days = ledger.during(ledger.rng.integers(5) + np.array([0, 6]))
    ledger.pay([lender, borrower], [borrower, seller], loan * np.array([1, 0.9]), days)
    ledger.pay(borrower, lender, loan / 20, ledger.monthly(np.array([27])))


def _club_fees(ledger: Ledger, members: Ints) -> None:
    days = ledger.rng.integers(7, size=len(members) - 1)
    ledger.pay(members[1:], members[0], ledger.around(30, 0.5).round(), ledger.monthly(days))


def _wedding_gifts(ledger: Ledger, members: Ints) -> None:
    count = len(members) - 1
    gifts = 50 * np.ceil(ledger.around(4, 1.0, count))
    ledger.pay(members[1:], members[0], gifts, ledger.spell(count, 10))


def _inheritance(ledger: Ledger, members: Ints) -> None:
    count = len(members) - 1
    shares = ledger.around(7000, 0.7) * ledger.rng.choice([1, 2, 4], count)
    ledger.pay(members[0], members[1:], shares, ledger.spell(count, 14))


def _renovation(ledger: Ledger, members: Ints) -> None:
    """An owner pays several craftspeople, some of whom buy from the same dealer."""
    crafts = members[1:-1]
    bills = ledger.around(4500, 0.8, len(crafts))
    ledger.pay(members[0], crafts, bills, ledger.spell(len(crafts), 45))
    buyers = crafts[:-1]
    materials = bills[:-1] * ledger.rng.uniform(0.1, 0.5, len(buyers))
    ledger.pay(buyers, members[-1], materials, ledger.spell(len(buyers), 45))


def _car_trades(ledger: Ledger, members: Ints) -> None:
    """Each sells a car and buys another from the next."""
    count = len(members) - 1
    prices = ledger.around(12_000, 0.6, count).round(-2)
    ledger.pay(members[:-1], members[1:], prices, ledger.rng.permutation(ledger.spell(count, 60)))


def _flatmates(ledger: Ledger, members: Ints) -> None:
    payer, payee = np.tile(_pairs(ledger, members, 0.85), 2)
    ledger.pay(payer, payee, ledger.around(45, 1.0, len(payer)), ledger.any_time(len(payer)))


def _house_purchase(ledger: Ledger, members: Ints) -> None:
    """A deposit, and the rest some weeks later."""
    price = ledger.around(260_000, 0.5).round(-3)
    ledger.pay(members[0], members[1], price * np.array([0.1, 0.9]), ledger.spell(2, 60))


def _pairs(ledger: Ledger, members: Ints, share: float) -> Ints:
    """This share of all ordered pairs, as two rows."""
    pairs = np.argwhere(~np.eye(len(members), dtype=bool))
    return np.take(members, ledger.rng.permutation(pairs)[: round(share * len(pairs))].T)


LAUNDERING = {
    "round_trip": Shape(_round_trip, 3, 6),
    "fan_in": Shape(_fan_in, 8, 14),
    "fan_out": Shape(_fan_out, 8, 14),
    "scatter_gather": Shape(_scatter_gather, 6, 9),
    "peel_chain": Shape(_peel_chain, 7, 10),
    "dense_ring": Shape(_dense_ring, 5, 8),
    "huge_transfer": Shape(_huge_transfer, 2, 2),
}
LOOK_ALIKES = {
    "family_loan": Shape(_family_loan, 3, 3),
    "club_fees": Shape(_club_fees, 10, 30),
    "wedding_gifts": Shape(_wedding_gifts, 10, 24),
    "inheritance": Shape(_inheritance, 4, 9),
    "renovation": Shape(_renovation, 5, 8),
    "car_trades": Shape(_car_trades, 4, 6),
    "flatmates": Shape(_flatmates, 4, 6),
    "house_purchase": Shape(_house_purchase, 2, 2),
}
