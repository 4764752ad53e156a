"""The graph network behind the inducers `sampling` and `learned`."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv

_WIDTH = 32
_DEPTH = 3
_HEADS = 4
_EPSILON = 0.1


def paraboloid(one: Tensor, other: Tensor) -> Tensor:
    """A link's chance from its ends' class probabilities: high where both are sure of a class."""
    return ((2 * one - 1) ** 2 + (2 * other - 1) ** 2 + 2 * _EPSILON) / (2 + 4 * _EPSILON)


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, outputs))


_LAYERS = {
    "gin": lambda inputs: GINConv(_perceptron(inputs, _WIDTH), train_eps=True),
    "gcn": lambda inputs: GCNConv(inputs, _WIDTH),
    "gat": lambda inputs: GATConv(inputs, _WIDTH // _HEADS, heads=_HEADS),
}


class Network(nn.Module):
    """Gives each node a code and a class, and each link a chance of being contracted."""

    def __init__(self, kind: str, node_width: int, link_width: int) -> None:
        super().__init__()
        widths = [node_width] + [_WIDTH] * (_DEPTH - 1)
        self.layers = nn.ModuleList(map(_LAYERS[kind], widths))
        # Sums over a hub's neighbours would otherwise drown the rest.
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in widths)
        self.node_head = nn.Linear(_WIDTH, 1)
        self.link_head = _perceptron(2 * _WIDTH + link_width, 1)

    def forward(self, codes: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """The nodes' codes, and the logits of their being anomalous."""
        for layer, norm in zip(self.layers, self.norms, strict=True):
            codes = norm(layer(codes, edges)).relu()
        return codes, self.node_head(codes).squeeze(1)

    def link_logits(self, codes: Tensor, ends: Tensor, features: Tensor) -> Tensor:
        seen = torch.cat([*(codes.index_select(0, end) for end in ends), features], dim=1)
        logits: Tensor = self.link_head(seen).squeeze(1)
        return logits
