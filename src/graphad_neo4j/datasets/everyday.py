"""Ordinary life: salaries, rent, shopping, money between friends, and trade."""

import numpy as np

from graphad_neo4j.arrays import Ints
from graphad_neo4j.datasets.ledger import PAYDAY, Ledger
from graphad_neo4j.datasets.population import Population


def live(ledger: Ledger, people: Population) -> None:
    for activity in (_salaries, _rents, _shopping, _friends, _private_sales, _trade):
        activity(ledger, people)


def _salaries(ledger: Ledger, people: Population) -> None:
    staff = _some(ledger, people.accounts, 0.8)
    employer = _nearby(ledger, people, staff, people.companies)
    payday = PAYDAY + employer % 4
    ledger.pay(employer, staff, people.scale[staff], ledger.monthly(payday), "SALARY")


def _rents(ledger: Ledger, people: Population) -> None:
    tenants = _some(ledger, people.accounts, 0.35)
    owners = ledger.rng.choice(people.accounts, len(people.accounts) // 25, replace=False)
    # Most landlords let a flat or two, and a few let dozens.
    holdings = np.repeat(owners, np.minimum(ledger.rng.zipf(1.9, len(owners)), 25))
    landlord = _nearby(ledger, people, tenants, holdings)
    rent = ledger.around(0.3 * people.scale[tenants], 0.2).round(-1)
    ledger.pay(tenants, landlord, rent, ledger.monthly(ledger.rng.integers(3, size=len(tenants))))


def _shopping(ledger: Ledger, people: Population) -> None:
    rng = ledger.rng
    customer = np.repeat(people.accounts, 1 + rng.negative_binomial(3, 0.6, len(people.accounts)))
    shop = _nearby(ledger, people, customer, people.merchants)
    visit = np.repeat(np.arange(len(shop)), rng.geometric(0.6, len(shop)))
    prices = ledger.around(30, 0.7, len(people.scale))
    usual = prices[shop] * np.sqrt(people.scale[customer] / 2400)
    amount = ledger.around(usual[visit], 0.8)
    ledger.pay(customer[visit], shop[visit], amount, ledger.any_time(len(visit)), "BOUGHT")


def _friends(ledger: Ledger, people: Population) -> None:
    rng = ledger.rng
    payer = np.repeat(people.accounts, rng.negative_binomial(2, 0.42, len(people.accounts)))
    friend = people.circle_start[payer] + rng.integers(people.circle_size[payer])
    distant = rng.random(len(payer)) < 0.1
    friend[distant] = _nearby(ledger, people, payer[distant], people.accounts)
    amount = ledger.around(people.scale[payer] / 60, 1.1)
    amount = np.where(rng.random(len(payer)) < 0.5, 5 * np.ceil(amount / 5), amount)
    ledger.pay(payer, friend, amount, ledger.any_time(len(payer)))


def _private_sales(ledger: Ledger, people: Population) -> None:
    """From sofas to cars: the honest large payments between strangers."""
    buyer = _some(ledger, people.accounts, 0.2)
    seller = _nearby(ledger, people, buyer, people.accounts)
    price = ledger.around(people.scale[buyer], 1.2).round(-1) + 10
    ledger.pay(buyer, seller, price, ledger.any_time(len(buyer)))


def _trade(ledger: Ledger, people: Population) -> None:
    """Businesses pay their suppliers' monthly invoices."""
    businesses = np.concatenate([people.companies, people.merchants])
    buyer = np.repeat(businesses, 1 + ledger.rng.poisson(np.sqrt(people.scale[businesses])))
    supplier = _nearby(ledger, people, buyer, people.companies)
    time = ledger.monthly(ledger.rng.integers(28, size=len(buyer)))
    usual = people.scale[buyer] * np.where(buyer < people.merchants[0], 9000, 1200)
    usual = np.broadcast_to(ledger.around(usual, 0.6), time.shape)
    ledger.pay(buyer, supplier, ledger.around(usual, 0.3), time)


def _some(ledger: Ledger, nodes: Ints, share: float) -> Ints:
    return nodes[ledger.rng.random(len(nodes)) < share]


def _nearby(ledger: Ledger, people: Population, choosers: Ints, candidates: Ints) -> Ints:
    """A candidate for each chooser: larger ones more often, and mostly in the same city."""
    candidates = candidates[np.argsort(people.city[candidates], kind="stable")]
    reach = np.concatenate([[0], np.cumsum(people.scale[candidates])])
    borders = reach[np.searchsorted(people.city[candidates], np.arange(people.city.max() + 2))]
    low, high = borders[people.city[choosers]], borders[people.city[choosers] + 1]
    anywhere = (low == high) | (ledger.rng.random(len(choosers)) < 0.15)
    point = ledger.rng.uniform(np.where(anywhere, 0, low), np.where(anywhere, reach[-1], high))
    return candidates[np.searchsorted(reach[1:-1], point, side="right")]
