"""Graphs as pandas, networkx, R and others save them: read right, or refused with the option that settles it."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import rggtheory as rgg

GRAPH = nx.relabel_nodes(nx.powerlaw_cluster_graph(14, 3, 0.6, seed=1), lambda x: x + 1)
NAMES = {i: f"{letter}{letter}n" for i, letter in enumerate("abcdefghijklmn", 1)} | {1: "ann", 2: "bob"}
NAMED, FRAME = nx.relabel_nodes(GRAPH, NAMES), nx.to_pandas_edgelist(GRAPH)
MATRIX, SIZE = nx.to_pandas_adjacency(NAMED, dtype=int), len(GRAPH.edges)


def lines(form, head="", graph=GRAPH):
    rows = (form.format(a, b, i=i, A=NAMES.get(a), B=NAMES.get(b)) for i, (a, b) in enumerate(graph.edges, 1))
    return head + "\n".join(rows) + "\n"


def counts(source, **options):
    found = rgg.detect(source, trials=1, **options)
    return found.n, found.edges, found.triangles


def truth(graph=GRAPH):
    return len(graph), len(graph.edges), sum(nx.triangles(graph).values()) // 3


@pytest.fixture
def saved(tmp_path):
    def save(content, name="graph.txt"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


CLEAR = {
    "pandas": FRAME.to_csv(),
    "pandas without names": pd.DataFrame(list(NAMED.edges)).to_csv(index=False),
    "R's write.csv": lines('"{i}",{},{}', '"","V1","V2"\n'),
    "R's write.table": lines('"{i}" "{A} x" "{B} x"', '"V1" "V2"\n'),
    "Gephi": lines("{},{},Undirected,{i},,1.0", "Source,Target,Type,Id,Label,Weight\n"),
    "times before the ends": lines("1990,20{i:02},{A},{B}", "start,end,source,target\n"),
    "an identifier first": lines("{i},{},{}", "edge_id,u,v\n"),
    "two rows of headings": lines("{A},{B},2", "Who,,How much\nsource,target,weight\n"),
    "a first edge with no weight": "bob,ann,NA\n" * NAMED.has_edge("ann", "bob") + lines("{A},{B},2"),
    "sizes": lines("{} {}", f"14 {SIZE}\n"),
    "sizes above names": lines("{A} {B}", f"14 14 {SIZE}\n"),
    "hashtags": lines("#{A},#{B}", "# a comment\n"),
    "attributes": lines("{A} {B} {{'weight': 2, 'kind': 'old friend'}}"),
    "numpy's floats": lines("{:.18e} {:.18e}"),
    "a matrix in another order": MATRIX.sample(frac=1, axis=1, random_state=0).to_csv(),
    "a matrix with numbers for names": nx.to_pandas_adjacency(nx.relabel_nodes(GRAPH, lambda x: 7 * x)).to_csv(),
    "GEXF": "\n".join(nx.generate_gexf(NAMED)),
    "Pajek": "\n".join(nx.generate_pajek(NAMED)),
    "GML with Inf": "\n".join(nx.generate_gml(GRAPH)).replace("    source", "    weight Inf cost NaN source"),
    "GML with names": "graph [\n"
    + "".join(f'node [ id "{x}" ]\n' for x in NAMED)
    + lines('edge [ source "{A}" target "{B}" ]')
    + "]",
    "GraphML in Latin-1": (
        '<?xml version="1.0" encoding="ISO-8859-1"?>'
        + "\n".join(nx.generate_graphml(nx.relabel_nodes(GRAPH, lambda x: chr(224 + x))))
    )
    .replace("&#225;", "á")
    .replace("&#226;", "â")
    .encode("latin-1"),
}


@pytest.mark.parametrize("name", CLEAR)
def test_what_can_be_read_in_one_way(name, saved):
    assert counts(saved(CLEAR[name])) == truth()


@pytest.mark.parametrize(
    ("text", "cause", "options"),
    [
        (lines("{i},{},{}"), "--columns", {"columns": "2,3"}),
        (lines("16000000{i:02} {} {}"), "--columns", {"columns": [2, 3]}),
        (lines("{A} knows {B}"), "SIF", {"columns": "1,3"}),
        (lines("{A} x{A} {B} x{B}"), "hold spaces", {"columns": "#1,#3"}),
        (lines("{A},{B}", "follower,followed\n"), "--header", {"header": True}),
        (lines("{A},{B}", "follower,followed\n"), "--header", {"columns": ["follower", "followed"]}),
        (pd.DataFrame(list(GRAPH.edges)).to_csv(index=False), "--header", {"header": True}),
        (lines("{A},{B}") + "#old,ann\n", "--comments", {"comments": True}),
        (lines("{A},{B}").replace("ann,", "#ann,"), "--no-comments", {"comments": False}),
    ],
)
def test_what_can_be_read_in_two_ways_is_refused_until_it_is_settled(text, cause, options, saved):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.detect(saved(text))
    assert counts(saved(text), **options) == truth()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("/* by igraph */\ngraph {\n" + lines("{} -- {};") + "}", "DOT"),
        (lines("e {} {}", f"c a graph\np edge 14 {SIZE}\n"), "DIMACS"),
        (lines("{},{}", "@relation edges\n@attribute a numeric\n@data\n"), "ARFF"),
        ("\n".join(nx.generate_adjlist(GRAPH)), "adjacency list"),
        ("".join(f"{i} {(i + 1) % 9} {(i + 2) % 9}\n" for i in range(9)), "adjacency list"),
    ],
)
def test_a_format_that_is_not_read_is_named(text, name, saved):
    with pytest.raises(rgg.InputError, match=name):
        rgg.detect(saved(text))


def test_two_sets_that_are_numbered_apart(saved):
    pairs = "".join(f"{user} {item}\n" for user in range(1, 5) for item in range(1, 9) if (user + item) % 3)
    assert counts(saved("% bip unweighted\n" + pairs)) == (12, 21, 0)
    with pytest.raises(rgg.InputError, match="bipartite"):
        rgg.detect(saved("user item\n" + pairs))
    assert counts(saved("user item\n" + pairs), format="bipartite") == (12, 21, 0)


def test_nested_nodes_count(saved):
    inner = '<graph><node id="a"/><node id="b"/><edge source="a" target="b"/></graph>'
    outer = f'<node id="g">{inner}</node><node id="c"/><edge source="c" target="a"/><edge source="c" target="b"/>'
    assert counts(saved(f"<graphml><graph>{outer}</graph></graphml>")) == (4, 3, 1)


@pytest.mark.parametrize(
    "form", ["{} {}", "{0}000000007,{1}000000007,0.5", "née{} née{} {{}}", '"a {}";"a {}"', "à{}à à{}à"]
)
def test_a_long_file_reads_as_its_short_start_does(form, saved):
    graph = nx.gnm_random_graph(300, 2500, seed=0)
    text = lines(form, graph=graph)
    assert counts(saved(text)) == counts(saved(text + "# the end\n")) == truth(graph)
    with pytest.raises(rgg.InputError, match="line 2501"):
        rgg.detect(saved(text + "7\n"))


def test_a_long_name_late_in_a_file_is_kept_whole(saved):
    text = lines("v{} v{}", graph=nx.path_graph(1500)) + "".join(f"v1 {'w' * 40}{i}\n" for i in range(3))
    assert counts(saved(text)) == (1503, 1502, 0)


def test_frames_and_igraph():
    sources = [FRAME, FRAME[["target", "source"]].assign(w=2), MATRIX.iloc[:, ::-1], igraph.Graph.from_networkx(GRAPH)]
    assert {counts(source) for source in sources} == {truth()}
    assert counts(FRAME.set_axis(["p", "q"], axis=1).assign(r=1)[["r", "p", "q"]], columns=["p", "q"]) == truth()
    with pytest.raises(rgg.InputError, match="header has no use"):
        rgg.detect(np.eye(4), header=True)


def test_the_result_says_how_it_was_read(saved):
    found = rgg.detect(saved("# title\n" + FRAME.assign(weight=3).to_csv()), draws=0)
    how = {"format": "an edge list split by commas", "header": 2, "used": ["source", "target"], "skipped": 1}
    assert found.to_dict()["read_as"] == {**how, "left_out": ["#1", "weight"]} and found.weights_ignored
    assert "header on line 2; columns source, target; left out #1" in " ".join(str(found).split())
