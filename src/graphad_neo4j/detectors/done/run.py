"""One DONE run: encode, train or restore, then score."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array

from graphad_neo4j import progress
from graphad_neo4j.arrays import Array, Floats, Ints
from graphad_neo4j.detectors.done import identity, inputs, memory, start
from graphad_neo4j.detectors.done.backend import Backend, open_backend
from graphad_neo4j.detectors.done.calibration import calibrated
from graphad_neo4j.detectors.done.network import Autoencoder, Layers
from graphad_neo4j.detectors.done.objective import ATTRIBUTE, Objective
from graphad_neo4j.detectors.done.scores import scored
from graphad_neo4j.detectors.done.training import train
from graphad_neo4j.errors import InputError
from graphad_neo4j.graph import Graph
from graphad_neo4j.graph.encoding import Encoded, encode
from graphad_neo4j.kernels import thread_count
from graphad_neo4j.memory import available
from graphad_neo4j.model_file import Learned
from graphad_neo4j.result import Result
from graphad_neo4j.wording import counted

if TYPE_CHECKING:
    from graphad_neo4j.detectors.done.method import Done

_FEWEST_KNOWN = 0.5
# The attribute half suits another graph if it rebuilds this much of what it did in training.
_LEAST_REBUILT = 0.8
_CACHED_VALUES = 3 * 2**16
_DEVICE_ROWS = 2**22
# The encoder reads a row in full up to this quantile of length, and at least up to this length.
_REACH, _LEAST_REACH = 0.95, 2.5


def run(options: Done, graph: Graph, learned: Learned | None) -> tuple[Learned, Result]:
    device = _device(options.device)
    with progress.step("Encoding features"):
        encoded = encode(graph, learned.facts["encoding"] if learned else None)
        links = inputs.link_matrix(graph, options.edge_weights)
    notes = list(encoded.notes)
    with open_backend(device, _block_rows(options, device, links, encoded)) as backend:
        if learned is None:
            learned = _learn(options, graph, encoded, links, backend)
            model, rows = learned, np.arange(graph.node_count)
        elif (known := _known_rows(graph, links, learned, notes)) is not None:
            model, rows = learned, known
        else:
            model = _adapted(options, graph, encoded, links, backend, learned, notes)
            rows = np.arange(graph.node_count)
        with progress.step("Scoring with DONE"):
            terms, embedding = _measure(options, graph, encoded, links, backend, model, rows)
            terms[np.array(options.loss_weights) == 0] = 0
            judged = calibrated(graph, terms, embedding, rows < 0, learned.facts["variety"])
            result = scored(graph, encoded, links, judged, embedding, options.top_k)
    result.notes = notes
    losses = learned.facts["losses"]
    epochs = np.arange(1, len(losses) + 1)
    result.tables["done_training"] = pd.DataFrame({"epoch": epochs, "loss": losses})
    return learned, result


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"There is no device '{name}': torch sees {counted(torch.cuda.device_count(), 'GPU')}. "
            "Pass --device cpu (device='cpu')."
        )
    return device


def _block_rows(options: Done, device: torch.device, links: csr_array, encoded: Encoded) -> int:
    features = encoded.matrix
    needed = memory.resident(options, links.shape[0], links.nnz, features.shape[1], features.size)
    if device.type == "cpu":
        free = available()
        at_once, most = thread_count(), _CACHED_VALUES // options.width
    else:
        free, at_once, most = torch.cuda.mem_get_info(device)[0], 1, _DEVICE_ROWS
    budget = free if options.memory_gb is None else int(options.memory_gb * memory.GIGABYTE)
    return memory.block_rows(options, needed, budget, at_once, most)


def _learn(
    options: Done, graph: Graph, encoded: Encoded, links: csr_array, backend: Backend
) -> Learned:
    objective, facts, means = starting_objective(options, graph, encoded, links, backend)
    losses = train(objective, options.epochs, options.tolerance)
    arrays = identity.pack_ids(graph.ids) | identity.mark_links(links) | {"means": means}
    for name, side in zip(("structure", "attribute"), objective.sides, strict=True):
        arrays |= _weights(name, side)
    facts |= {"encoding": encoded.record, "losses": losses}
    facts["rebuilt"] = objective.sides[ATTRIBUTE].rebuilt_share()
    return Learned(facts, arrays)


def _adapted(
    options: Done,
    graph: Graph,
    encoded: Encoded,
    links: csr_array,
    backend: Backend,
    learned: Learned,
    notes: list[str],
) -> Learned:
    """A copy of the model, in which what does not carry over to this graph is learned from it."""
    attribute = _restored_attribute(options, graph, encoded, backend, learned)
    if attribute.rebuilt_share() < _LEAST_REBUILT * learned.facts["rebuilt"]:
        del attribute
        notes.append(
            "This graph's features are unlike those that DONE's model was fitted on, so they "
            "were learned anew too, with the model's encoding."
        )
        return _learn(options, graph, encoded, links, backend)
    structure = _structure(options)(links, np.ones(graph.node_count, bool), backend)
    random = np.random.default_rng(options.seed)
    sides = start.starting_structure(structure, attribute, random), attribute
    objective = _objective(options, structure, sides, random)
    train(objective, options.epochs, options.tolerance, keep_attributes=True)
    return Learned(learned.facts, learned.arrays | _weights("structure", sides[0]))


def starting_objective(
    options: Done, graph: Graph, encoded: Encoded, links: csr_array, backend: Backend
) -> tuple[Objective, dict[str, Any], Floats]:
    """The untrained networks, the facts that fix their inputs' scale, and each label's mean."""
    features, kinds = encoded.matrix, graph.labels.codes
    means = inputs.kind_means(features, kinds)
    lengths = np.sqrt(inputs.centred_squares(features, kinds, means))
    reach = max(float(np.quantile(lengths, _REACH, method="lower")), _LEAST_REACH)
    variety = float(np.sqrt(np.mean(np.minimum(lengths, reach, dtype=np.float64) ** 2)))
    attributes = inputs.Attributes(features, kinds, means, variety, reach, backend)
    structure = _structure(options)(links, np.ones(graph.node_count, bool), backend)
    random = np.random.default_rng(options.seed)
    sides = start.starting_sides(structure, attributes, options.width, options.depth, random)
    facts = {"labels": graph.labels.categories.tolist(), "variety": variety, "reach": reach}
    return _objective(options, structure, sides, random), facts, means


def _objective(
    options: Done,
    links: inputs.Links,
    sides: tuple[Autoencoder, Autoencoder],
    random: np.random.Generator,
) -> Objective:
    objective = Objective(links, sides, options.loss_weights)
    if options.adversarial:
        objective.discriminator = start.starting_discriminator(links.backend, options.width, random)
    return objective


def _structure(options: Done) -> type[inputs.Links]:
    return inputs.Walk if options.structure == "walk" else inputs.Links


def _known_rows(graph: Graph, links: csr_array, learned: Learned, notes: list[str]) -> Ints | None:
    """Each node's row in the model or −1, or None if its structure weights do not apply."""
    rows = identity.rows_in_model(graph.ids, learned.arrays)
    new = int((rows < 0).sum())
    if new > (1 - _FEWEST_KNOWN) * len(rows):
        why = f"knows {len(rows) - new:,} of this graph's {counted(len(rows), 'node')} by id"
    elif identity.familiar_share(links, rows, learned.arrays) < _FEWEST_KNOWN:
        why = "knows this graph's ids but few of its links"
    else:
        if new:
            notes.append(f"DONE describes {counted(new, 'new node')} by the links to known ones.")
        return rows
    notes.append(f"DONE's model {why}, so it learned this graph's structure anew.")
    return None


def _measure(
    options: Done,
    graph: Graph,
    encoded: Encoded,
    links: csr_array,
    backend: Backend,
    learned: Learned,
    rows: Ints,
) -> tuple[Floats, Floats]:
    """Each node's five terms and its embedding, from what was learned and nothing else."""
    structure = _structure(options)(links, rows >= 0, backend)
    sides = (
        _restored(options, learned, "structure", structure, rows),
        _restored_attribute(options, graph, encoded, backend, learned),
    )
    objective = Objective(structure, sides, options.loss_weights)
    objective.evaluate()
    return objective.terms.cpu().numpy(), np.hstack([side.codes.cpu().numpy() for side in sides])


def _weights(name: str, side: Autoencoder) -> dict[str, Array]:
    tensors = {"first": side.first, "last": side.last}
    tensors |= {f"layer{layer}": weights for layer, weights in enumerate(side.inner_weights)}
    return {f"{name}.{part}": weights.cpu().numpy() for part, weights in tensors.items()}


def _restored(
    options: Done, learned: Learned, name: str, read: inputs.Rows, chosen: Ints
) -> Autoencoder:
    arrays, backend, inner = learned.arrays, read.backend, options.depth - 1
    first, last = (
        backend.tensor(_taken(arrays[f"{name}.{end}"], chosen)) for end in ("first", "last")
    )
    layers = [backend.tensor(arrays[f"{name}.layer{layer}"]) for layer in range(2 * inner)]
    return Autoencoder(read, first, Layers(layers[:inner]), Layers(layers[inner:]), last)


def _restored_attribute(
    options: Done, graph: Graph, encoded: Encoded, backend: Backend, learned: Learned
) -> Autoencoder:
    facts, kinds = learned.facts, graph.labels.codes
    means = inputs.kind_means(encoded.matrix, kinds)
    for code, label in enumerate(graph.labels.categories):
        if label in facts["labels"]:
            means[code] = learned.arrays["means"][facts["labels"].index(label)]
    attributes = inputs.Attributes(
        encoded.matrix, kinds, means, facts["variety"], facts["reach"], backend
    )
    return _restored(options, learned, "attribute", attributes, np.arange(attributes.shape[1]))


def _taken(table: Array, rows: Ints) -> Array:
    """These rows of the table, and zeros for −1."""
    if np.array_equal(rows, np.arange(len(table))):
        return table
    return np.where(rows[:, None] >= 0, table[rows], np.float32(0))
