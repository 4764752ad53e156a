import pytest

from tests.grammar.graphs import cycle, fan_in, graph_of, peel_chain, scatter_gather, whole_rule


@pytest.mark.parametrize(
    ("edges", "labels", "name", "sentence"),
    [
        (
            fan_in(9),
            {0: "Shop"},
            "fan-in",
            "One Shop node with PAID links from several Account nodes.",
        ),
        (
            [*fan_in(9), (0, 20, "OWNS")],
            {20: "Card"},
            "fan-in",
            "One Account node with PAID links from several Account nodes and OWNS links to one "
            "Card node.",
        ),
        (cycle(5), {}, "cycle", "A cycle of Account nodes, with PAID links from each to the next."),
        (
            cycle(6),
            dict.fromkeys([0, 2, 4], "Transfer"),
            "cycle",
            "A cycle of Account nodes and Transfer nodes in turn, with PAID links from each to the "
            "next.",
        ),
        (
            cycle(5) + [(b, a) for a, b in cycle(5)],
            {},
            "cycle",
            "A cycle of Account nodes, with PAID links both ways.",
        ),
        (
            peel_chain(4),
            {},
            "comb",
            "A chain of Account nodes, with PAID links from each to the next; each also has PAID "
            "links to one Account node on the side.",
        ),
        (
            scatter_gather(4),
            {5: "Shop"},
            "scatter-gather",
            "One Account node with PAID links to several Account nodes, which all have PAID links "
            "to one Shop node.",
        ),
        (
            [(0, 1), (1, 2), (0, 2)],
            {},
            "detour",
            "A detour of several Account nodes A, with PAID links from the first A to the last A "
            "and from each A to the next A.",
        ),
        (
            [(a, b) for a in range(6) for b in range(10, 16) if (a + b) % 5],
            dict.fromkeys(range(10, 16), "Shop"),
            "near-biclique",
            "Several Account nodes and several Shop nodes, with PAID links across at least half of "
            "their pairs.",
        ),
    ],
)
def test_names_and_sentences(edges, labels, name, sentence):
    rule = whole_rule(graph_of(edges, labels))
    assert (rule["name"], rule.sentence) == (name, sentence)
