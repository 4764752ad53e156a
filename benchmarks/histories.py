"""Ordinary histories, and odd windows and changes to plant in them. Tests use these too."""

import numpy as np
import pandas as pd

from benchmarks.planting import communities

START, WEEK, DAY = pd.Timestamp("2024-01-01"), pd.Timedelta("7D"), pd.Timedelta("1D")
HISTORIES = ("random", "power law", "preferential", "communities", "growing")
SHAPES = ("clique", "biclique", "star", "rings", "long ring", "heavy", "volume")


def history(kind, windows=40, size=600, nodes=500, seed=0, length=WEEK):
    """About `size` relationships in each window, give or take a fifth, with heavy-tailed amounts.

    random, power law: both ends drawn anew. preferential: a new Barabási–Albert graph in each
    window. communities: pairs recur within groups. growing: a power law that grows sixfold, with
    a busy window in every four.
    """
    random = np.random.default_rng(seed)
    counts = size * random.lognormal(0, 0.2, windows)
    if kind == "growing":
        counts *= np.geomspace(0.3, 1.8, windows) * np.where(np.arange(windows) % 4, 1, 1.6)
    counts = counts.astype(int)
    window = np.repeat(np.arange(windows), counts)
    if kind == "random":
        ends = random.integers(nodes, size=(2, len(window)))
    elif kind == "preferential":
        ends = np.hstack([_preferential(count, nodes, random) for count in counts])
    elif kind == "communities":
        pairs = communities(nodes, sizes=(10, 40), seed=seed)
        chance = random.lognormal(0, 1, len(pairs))
        ends = pairs.to_numpy()[random.choice(len(pairs), len(window), p=chance / chance.sum())].T
    else:
        chance = (np.arange(nodes) + 10.0) ** (-1 / 1.3)
        ends = random.choice(nodes, (2, len(window)), p=chance / chance.sum())
    return pd.DataFrame(
        {
            "source": ends[0],
            "target": ends[1],
            "weight": 100 * random.lognormal(0, 1, len(window)),
            "time": (START + length * pd.Series(window + random.random(len(window)))).dt.floor("s"),
        }
    )


def plant_window(edges, inside, shape, share=0.1, seed=0):
    """The edges with a shape in the window whose rows are `inside`, and the shape's members.

    The shape takes the place of `share` of the window's relationships, so the size stays ordinary.
    The exception is `volume`, which draws four times as many relationships from the whole history.
    """
    random = np.random.default_rng(seed)
    rows = random.permutation(np.flatnonzero(inside))
    if shape == "volume":
        more = edges.sample(3 * len(rows), random_state=random, replace=True)
        return pd.concat([edges, more.assign(time=np.tile(edges.time.iloc[rows], 3))]), set()
    known = edges[edges.time <= edges.time.iloc[rows].max()]
    nodes = random.permutation(np.union1d(known.source, known.target))
    source, target = _shape(shape, min(int(share * len(rows)), len(nodes) - 1))
    rows, planted = rows[: len(source)], edges.copy()
    planted.iloc[rows, planted.columns.get_loc("source")] = nodes[source]
    planted.iloc[rows, planted.columns.get_loc("target")] = nodes[target]
    if shape == "heavy":
        planted.iloc[rows, planted.columns.get_loc("weight")] = 20 * edges.weight.quantile(0.99)
    return planted, set(nodes[np.append(source, target)].tolist())


def plant_changes(edges, kind, count=5, seed=0):
    """The edges with a day of change at some ordinary nodes, and each such node's moment.

    awakening: silent for half the period, then 40 payees. fan-in: 40 payers. burst: 40
    relationships to one partner. amount: one of 100 times the most that the node had in a day.
    """
    random = np.random.default_rng(seed)
    early, late, last = edges.time.quantile([0.25, 0.75, 0.99])
    degree = edges.source[edges.time < early].value_counts()
    degree = degree[degree.between(3, max(degree.quantile(0.9), 3))]
    chosen = random.choice(degree.index, count, replace=False)
    everyone = np.setdiff1d(np.union1d(edges.source, edges.target), chosen)
    days = pd.Series(late + (last - late) * random.random(count), chosen).dt.floor("D")
    parts = [edges]
    if kind == "awakening":
        own = edges.source.isin(chosen) | edges.target.isin(chosen)
        parts = [edges[~own | (edges.time < early)]]
    for node, day in days.items():
        new = edges.sample(1 if kind == "amount" else 40, random_state=random)
        others = random.choice(everyone, 1 if kind == "burst" else len(new), replace=False)
        new = new.assign(source=node, target=np.resize(others, len(new)))
        new["time"] = (day + DAY * pd.Series(random.random(len(new)), new.index)).dt.floor("s")
        if kind == "fan-in":
            new = new.rename(columns={"source": "target", "target": "source"})
        if kind == "amount":
            own = edges[edges.source == node]
            new["weight"] = 100 * own.weight.groupby(own.time.dt.floor("D")).sum().max()
        parts.append(new)
    return pd.concat(parts, ignore_index=True), days


def _shape(shape, links):
    """Sources and targets, numbered from 0, of at most so many links."""
    places = np.arange(links)
    if shape == "clique":
        return np.triu_indices(int(0.5 + np.sqrt(2 * links + 0.25)), 1)
    if shape == "biclique":
        side = int(np.sqrt(links))
        return places[: side**2] // side, side + places[: side**2] % side
    if shape == "star":
        return 0 * places, places + 1
    if shape == "heavy":
        return 0 * places[:5], places[:5] + 1
    length = 4 if shape == "rings" else links
    places = places[: links // length * length]
    return places, places - places % length + (places + 1) % length


def _preferential(count, nodes, random):
    """Each new node links to two ends of earlier links."""
    ends = [0, 1]
    for link, draw in enumerate(random.random(count - 1)):
        ends += [2 + link // 2, ends[int(draw * len(ends))]]
    return random.permutation(max(nodes, count // 2 + 2))[np.reshape(ends, (-1, 2)).T]
