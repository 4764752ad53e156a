"""Recognising transfers that are stored as nodes: account, transaction, account."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import permutations

from graphad_neo4j.errors import InputError
from graphad_neo4j.store.catalog import SAMPLE_SIZE, Catalog
from graphad_neo4j.store.cypher import is_tool_type, name
from graphad_neo4j.store.projection import Projection

_SENDER = re.compile(r"FROM|SEN[DT]|ORIGIN|PAYER|DEBIT|SOURCE|PERFORM|CALLER|DEBTOR|INPUT", re.I)
_RECEIVER = re.compile(
    r"(^|_)TO$|RECEI|RECIP|BENEF|PAYEE|CREDIT|TARGET|DESTIN|CALLED|CALLEE|OUTPUT", re.I
)
_NEARLY_ALL = 0.9
_MOST_LINKS = 20


@dataclass(frozen=True)
class Role:
    """A relationship that nearly every node of a label has, and what is at its other end."""

    type: str
    incoming: bool
    labels: frozenset[str]
    single: bool


@dataclass(frozen=True)
class TransferLayout:
    label: str
    from_type: str
    to_type: str
    party_labels: list[str]


def recognise(catalog: Catalog, label: str) -> TransferLayout | None:
    """The layout, if exactly one pair of relationships reads as sender and receiver."""
    pairs = [
        (sender, receiver)
        for sender, receiver in permutations(_roles(catalog, label), 2)
        if sender.labels & receiver.labels and label not in sender.labels | receiver.labels
    ]
    by_name = [
        (sender, receiver)
        for sender, receiver in pairs
        if _SENDER.search(sender.type) and _RECEIVER.search(receiver.type)
    ]
    by_arrows = [
        (sender, receiver)
        for sender, receiver in pairs
        if sender.incoming and not receiver.incoming and sender.single and receiver.single
    ]
    if len(found := by_name or by_arrows) != 1:
        return None
    [(sender, receiver)] = found
    return TransferLayout(
        label, sender.type, receiver.type, sorted(sender.labels | receiver.labels)
    )


def with_transfer_types(catalog: Catalog, projection: Projection) -> Projection:
    """The projection, with the sender's and the receiver's type filled in."""
    if not projection.transfer or (projection.from_type and projection.to_type):
        return projection
    found = recognise(catalog, projection.transfer)
    if found is None or projection.from_type or projection.to_type:
        types = sorted({role.type for role in _roles(catalog, projection.transfer)})
        raise InputError(
            f"Say how a {projection.transfer} is linked to its sender and its receiver, with both "
            f"--from-type and --to-type (from_type=, to_type=). It usually has: "
            f"{', '.join(types) or 'no relationships'}."
        )
    return projection.model_copy(update={"from_type": found.from_type, "to_type": found.to_type})


def _roles(catalog: Catalog, label: str) -> list[Role]:
    rows = catalog.connection.read(
        f"MATCH (it:{name(label)}) WITH it LIMIT {SAMPLE_SIZE} "
        "RETURN COLLECT { MATCH (it)-[link]-(other) "
        f"RETURN [type(link), endNode(link) = it, labels(other)] LIMIT {_MOST_LINKS} }} AS links"
    )
    holders: Counter[tuple[str, bool]] = Counter()
    links: Counter[tuple[str, bool]] = Counter()
    ends = defaultdict(set)
    for row in rows:
        holders.update({(kind, incoming) for kind, incoming, _ in row["links"]})
        for kind, incoming, labels in row["links"]:
            links[kind, incoming] += 1
            ends[kind, incoming].update(labels)
    return [
        Role(*role, frozenset(ends[role]), single=count >= _NEARLY_ALL * links[role])
        for role, count in holders.items()
        if count >= _NEARLY_ALL * len(rows) and not is_tool_type(role[0])
    ]
