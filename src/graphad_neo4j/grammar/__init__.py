"""Graph grammars: rules, their canonical forms, and parses from which a graph is rebuilt."""

from graphad_neo4j.grammar.derivation import Derivation
from graphad_neo4j.grammar.method import Grammar, GrammarResult
from graphad_neo4j.grammar.parse import Parse
from graphad_neo4j.grammar.shape import Edge, Shape, Vertex

__all__ = ["Derivation", "Edge", "Grammar", "GrammarResult", "Parse", "Shape", "Vertex"]
