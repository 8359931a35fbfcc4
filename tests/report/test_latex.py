import re
import shutil
import subprocess

import nbclient
import nbformat
import networkx as nx
import pytest
from matplotlib.mathtext import MathTextParser
from pylatexenc.latexwalker import LatexWalker

import rggtheory as rgg


@pytest.fixture(scope="module")
def results():
    return [
        rgg.threshold("hard(1/10)", 1000),
        rgg.threshold("p_0 + beta*t"),
        rgg.spectrum("hard(1/2)"),
        rgg.spectrum("logistic(t)", series=2),
        rgg.spectrum("exp(t)", 10**12, raw=True),
        rgg.expand("t^2"),
        rgg.wick("1/3 + t/5 + t^2/7", 3),
        rgg.moment("K5", latent="gaussian"),
        rgg.anisotropic("i^(-1/3)"),
        rgg.anisotropic("1", 30, p="1/2"),
        rgg.distance(graph="wedge"),
        rgg.power("hard(1/2)", 50, 100),
        rgg.simulate("(1 + t)/2", 20, 2, trials=5, seed=0),
        rgg.detect(nx.karate_club_graph(), "hard(p)", trials=9, digits=2),
        rgg.sweep("threshold", kernel=["t >= 0", "1/2 + t^3/2", r"\input{x} % & $ ^^0a_"], n=100),
    ]


def test_it_parses(results):
    for result in results:
        text = result.to_latex()
        (environment,) = [
            x for x in LatexWalker(text, tolerant_parsing=False).get_latex_nodes()[0] if hasattr(x, "environmentname")
        ]
        assert text.isascii() and r"\input" not in environment.latex_verbatim() and "^^" not in text
        formulas = (
            re.findall(r"^(?!%)(.*?) &(.*?)(?: &&.*| \\\\)?$", text, re.MULTILINE) if "align" in text else [("x", "")]
        )
        assert formulas and all(MathTextParser("path").parse(f"${left} {right}$") for left, right in formulas)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles(results, tmp_path):
    body = "\n\n".join(result.to_latex() for result in [*results, rgg.threshold("hard(n^-a)")])
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )


def test_no_caveat_is_lost(results):
    texts = [result.to_latex() for result in results]
    assert "order proved" in texts[0] and "conjectured" in texts[0] and "assumed" in texts[1]
    assert (
        r"\lambda_{1} &\sim" in texts[3]
        and "if its hypotheses hold" in texts[6]
        and r"\mathrm{dim}_3 &\sim" in texts[8]
    )
    assert (
        "normal approximation" in texts[11] and "no evidence of geometry" in texts[13] and "row 3 failed" in texts[14]
    )


def test_a_notebook_shows_mathematics_and_figures(tmp_path):
    cells = [
        "%matplotlib inline\nimport rggtheory as rgg\nfound = rgg.threshold('logistic(t)', 10**4)\nfound",
        "found.d_test.law",
        "rgg.spectrum('logistic(t)', 10).plot();",
        "rgg.sweep('moment', graph=['K5', '<b>'])",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=str(tmp_path), kernel_name="python3", timeout=120)
    report, law, figure, table = (cell.outputs[-1].data for cell in notebook.cells)
    assert r"\begin{aligned}" in report["text/markdown"] and "353.18" in report["text/plain"]
    assert r"\sqrt{2}" in law["text/latex"] and "image/png" in figure
    assert r"\frac" in table["text/markdown"] and "<b>" not in table["text/markdown"].split("\n\n")[0]
