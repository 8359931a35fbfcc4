"""The formats that a library parses whole."""

from __future__ import annotations

import io
import tempfile
import warnings
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from .. import limits
from ..errors import InputError


def from_npy(path: Any) -> Any:
    try:
        return np.load(Path(path).expanduser(), allow_pickle=False, mmap_mode="r")
    except Exception as error:  # a damaged header raises whatever Python's tokenizer does
        raise InputError(f"cannot read {path} as an array of numbers: {error}") from None


def from_matrix_market(text: str) -> Any:
    """The first word is spelt as scipy wants it: the Network Repository writes it with one percent sign."""
    from scipy.io import mminfo, mmread

    content = f"%%MatrixMarket{text.lstrip()[text.lstrip().lower().find('market') + 6 :]}\n".encode(errors="replace")
    try:
        if mminfo(io.BytesIO(content))[2] > 3 * len(content):
            raise ValueError("it is cut short, with fewer entries than its sizes say")
        return mmread(io.BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"cannot read the Matrix Market file: {str(error).rstrip('.')}") from None


def from_xml(content: bytes) -> Any:
    """GraphML or GEXF. Both nest their nodes, which networkx and igraph would drop without a word."""
    import networkx as nx

    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"cannot read the XML: {error}") from None
    space, graph = root.tag[: root.tag.find("}") + 1], nx.MultiGraph()
    if len(root.findall(f"{space}graph")) != 1 or root.find(f".//{space}hyperedge") is not None:
        raise InputError("the file must hold one graph, and no hyperedge")
    keys = {key.get("id") for key in root.iter(f"{space}key") if key.get("attr.name", "").lower() == "weight"}
    graph.add_nodes_from(node.get("id", "") for node in root.iter(f"{space}node"))
    for edge in root.iter(f"{space}edge"):
        if (source := edge.get("source", "")) not in graph or (target := edge.get("target", "")) not in graph:
            raise InputError(f"an edge joins a node that the file does not declare: {edge.attrib}")
        weight = next((x.text for x in edge if x.get("key") in keys), edge.get("weight"))
        graph.add_edge(source, target, weight=1 if weight in (None, "1", "1.0") else weight)
    return graph


def from_gml(text: str) -> Any:
    """igraph reads it by the specification, in which a node's id is a number. networkx also takes a name."""
    import networkx as nx

    try:
        return _by_igraph("GML", text)
    except InputError as refusal:
        try:
            return nx.parse_gml(text, label=None)
        except (nx.NetworkXError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise refusal from None


def from_pajek(text: str) -> Any:
    size = text.lower().partition("*vertices")[2].split(None, 1)[:1]
    if size and size[0].isdecimal() and float(size[0]) > limits.GRAPH_VERTICES:
        raise InputError(f"the graph has too many vertices: the limit is {limits.GRAPH_VERTICES}")
    return _by_igraph("Pajek", text)


def _by_igraph(kind: str, text: str) -> Any:
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the attributes that it leaves out
        (path := Path(folder, "graph")).write_text(f"{text}\n", "utf-8", "replace")
        try:
            return getattr(igraph.Graph, f"Read_{kind}")(str(path))
        except (igraph.InternalError, ValueError, NotImplementedError) as error:
            raise InputError(f"cannot read the {kind} file: {str(error).split(': ', 1)[-1]}") from None
