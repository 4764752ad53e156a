"""Who is in the generated network: people in circles of friends, employers and shops."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphad_neo4j.arrays import Array, Floats, Ints

_GIVEN_NAMES = """
    Ada Amir Ana Ben Carla Chen Dana David Elena Emil Farah Felix Grace Hana Hugo Ines Ivan Jana
    Jonas Kemal Lara Leo Lina Luca Maya Mei Milan Nadia Noah Olga Omar Paula Priya Rafael Rosa
    Sam Sara Sofia Tariq Theo Tomas Vera Victor Yara Yusuf Zoe
"""
_FAMILY_NAMES = """
    Adler Alvarez Bakker Becker Berg Bianchi Brandt Costa Demir Dubois Eriksen Farkas Ferreira
    Fischer Garcia Haddad Hansen Horvat Ibrahim Jansen Kaya Keller Khan Kim Kovac Larsen Laurent
    Lindqvist Marino Mendes Meyer Moreau Murphy Nguyen Novak Okafor Olsen Patel Petrov Popescu
    Quinn Ricci Rossi Santos Sato Schmidt Silva Singh Tanaka Varga Vogel Walsh Weber Wong Yilmaz
"""
_INDUSTRIES = """
    Builders Consulting Energy Engineering Foods Freight Health Insurance Logistics Media Metals
    Motors Software Textiles
"""
_TRADES = """
    Bakery Books Butchers Cafe Cycles Electronics Fashion Florist Fuel Grocers Hardware Market
    Pharmacy Pizzeria Sports Toys
"""
_CITIES = ["Berlin", "Madrid", "Rome", "Paris", "Vienna", "Lisbon", "Dublin", "Helsinki"]


@dataclass(frozen=True)
class Population:
    """Nodes by position: accounts first, circle by circle, then companies, then merchants."""

    accounts: Ints
    companies: Ints
    merchants: Ints
    circle_start: Ints
    """For each account, the first account of its circle of friends."""
    circle_size: Ints
    city: Ints
    """For each node."""
    scale: Floats
    """For each node: a person's monthly income, or how large a business is."""


def populate(accounts: int, rng: np.random.Generator) -> Population:
    companies, merchants = max(4, accounts // 40), max(6, accounts // 25)
    sizes = 3 + rng.negative_binomial(2, 0.22, accounts)
    circle = np.repeat(np.arange(accounts), sizes)[:accounts]
    sizes = np.bincount(circle)
    city_odds = 1 / np.arange(2, len(_CITIES) + 2)
    cities = rng.choice(
        len(_CITIES), len(sizes) + companies + merchants, p=city_odds / city_odds.sum()
    )
    # Friends tend to earn alike.
    income = rng.lognormal(np.log(2400), 0.3, len(sizes))[circle] * rng.lognormal(0, 0.35, accounts)
    return Population(
        accounts=np.arange(accounts),
        companies=accounts + np.arange(companies),
        merchants=accounts + companies + np.arange(merchants),
        circle_start=(np.cumsum(sizes) - sizes)[circle],
        circle_size=sizes[circle],
        city=np.concatenate([cities[circle], cities[len(sizes) :]]),
        scale=np.concatenate([income, rng.lognormal(0, 1.1, companies + merchants)]),
    )


def node_table(people: Population, rng: np.random.Generator) -> pd.DataFrame:
    """Ids, names and properties. None of them depends on what a node goes on to do."""
    counts = [len(people.accounts), len(people.companies), len(people.merchants)]
    total = sum(counts)

    def words(choices: str, count: int) -> Array:
        return rng.choice(np.array(choices.split(), object), count)

    label = pd.Series(np.repeat(["Account", "Company", "Merchant"], counts), dtype="str")
    smallest = 10 ** len(str(total))
    number = pd.Series(smallest + rng.choice(9 * smallest, total, replace=False))
    first = [words(_GIVEN_NAMES, counts[0]), words(_FAMILY_NAMES, total - counts[0])]
    second = map(words, (_FAMILY_NAMES, _INDUSTRIES, _TRADES), counts)
    age = rng.gamma(2, 4, total)
    wealth = people.scale * np.repeat([1, 60_000, 9_000], counts) * (0.4 + age / 8)
    return pd.DataFrame(
        {
            "id": label.str[0] + number.astype("str"),
            "label": label,
            "name": pd.array(np.concatenate(first) + " " + np.concatenate([*second]), dtype="str"),
            "city": pd.array(_CITIES, dtype="str").take(people.city),
            "age": age.round(1),
            "balance": (wealth * rng.lognormal(0, 0.8, total)).round(2),
        }
    )
