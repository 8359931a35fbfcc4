import json
import pathlib
import re
import runpy
import shlex
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import rggtheory as rgg
from rggtheory.cli.main import main
from rggtheory.jobs import commands

ROOT = pathlib.Path(__file__).parent.parent


def run(capsys, line):
    status = main(shlex.split(line))
    return status, *capsys.readouterr()


def test_the_readme_shows_what_the_main_job_prints():
    command = [sys.executable, "-m", "rggtheory", "threshold", "--kernel", "logistic(t)", "-n", "10000"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stdout
    assert "353.181" in printed and printed in (ROOT / "README.md").read_text(encoding="utf-8")


def test_json_holds_the_results_keys(capsys):
    status, out, _ = run(
        capsys, "spectrum --kernel 'probit(b*t + c)' --set b=2,c=1/2 -d 1e6 --degree 3 --digits 30 --json"
    )
    assert (
        status == 0
        and json.loads(out)
        == rgg.spectrum("probit(b*t + c)", 10**6, degree=3, digits=30, params={"b": 2, "c": 0.5}).to_dict()
    )


def test_a_formula_may_start_with_a_minus(capsys):
    assert json.loads(run(capsys, "spectrum --kernel -t/4+1/2 -d10 --json")[1])["eigenvalues"][1] == "-1/20"


def test_integers_of_any_length_are_printed(capsys):
    assert (
        len(json.loads(run(capsys, "spectrum --kernel (1+t)/2 -d 1e50 --degree 100 --json")[1])["multiplicities"][100])
        > 4300
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("threshold --kernel logistic -n -5", "n must be"),
        ("threshold --kernel logistic -n 2.5", "n must be"),
        ("threshold --kernel logistic -n 10,000", "comma"),
        ("threshold --kernel logistic -n 100 --digits 1e9", "digits must be"),
        ("spectrum --kernel logistic -d 0", "d must be"),
        ("spectrum --kernel logistic -d 1.5", "d must be"),
        ("spectrum --kernel logistic -d 10 --series 3", "leave out d"),
        ("spectrum --kernel logistic --degree 1e6", "degree must be"),
        ("spectrum --kernel b*t --set b", "NAME=VALUE"),
        ("threshold", "--kernel"),
        ("thresold", "invalid choice"),
    ],
)
def test_refusals_are_one_line_and_status_2(capsys, line, message):
    status, out, error = run(capsys, line)
    assert (status, out, error.count("\n")) == (2, "", 1) and message in error


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("", "Start with"),
        ("threshold --kernel 1/2+t^3/2 --verbose", "It needs that K'(0) is not 0, but K'(0) = 0."),
        ("threshold --kernel (t^2-1/d)/2+1/2 --verbose", "It needs that K is fixed, but K depends on d."),
        ("threshold --kernel hard(0.1)", "0.0400784 n^3"),
        ("threshold --kernel p+r*t -n 100", "Assumed: p > 0, r > 0, 1 - p > 0"),
        ("threshold --kernel 1/2+t*exp(-d/10)/4", "Estimate, not a law"),
        ("threshold --kernel hard(n^-a)", "0 < a < 1"),
        ("spectrum --kernel logistic --series 2", "1/(2*d) - 1/(8*d^2)"),
        ("spectrum --kernel 1/2+t/4 -d 10", "1/20 = 0.05"),
        ("wick --kernel 1/2+t/4 --graph 1-2 -d 9 -B 0.1", "Lemma 8 does not apply. What fails: condition (17)."),
        ("moment --graph K5", "3*(5*d + 22)/(d^4*(d + 2)^4)"),
        ("anisotropic --alpha 2^-i", "stays bounded"),
        ("distance --gamma 1/2 --beta 1", "No converse is known"),
        ("power --kernel (1+t)/2 -n 60 -d 4", "by the normal approximation"),
        ("simulate -p 0.5 -n 20 --trials 9 --seed 5", "with seed 5"),
        ("expand --kernel t^2", "2/(d*(d - 2))"),
    ],
)
def test_reports(capsys, line, text):
    status, out, _ = run(capsys, line)
    assert status == 0 and text in out and out.isascii()


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_examples_run(capsys, monkeypatch, path):
    monkeypatch.setattr(sys, "argv", [str(path)])
    runpy.run_path(str(path), run_name="__main__")
    assert "None" not in (out := capsys.readouterr().out) and out.count("\n") > 3


def commands_in(text):
    return re.findall(r"^ *rggtheory (.*)$", text, re.MULTILINE)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.connected_watts_strogatz_graph(100, 16, 0.6, seed=1), "friends.csv", delimiter=",", data=False)
    np.savetxt("embeddings.csv", np.random.default_rng(0).standard_normal((50, 8)), delimiter=",")


@pytest.mark.parametrize("command", [*[x for x in commands() if x != "sweep"], "sweep"])
def test_each_help_has_an_example_that_runs_and_fits_a_screen(capsys, folder, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    (example,) = commands_in(capsys.readouterr().out)
    status, out, _ = run(capsys, example)
    assert status == 0 and 3 < out.count("\n") <= 32 and "\x1b" not in out


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("*.md")), ids=lambda path: path.name)
def test_the_shell_blocks_of_the_docs_run(capsys, folder, page):
    text = page.read_text(encoding="utf-8")
    assert set(re.findall(r"^```(\w+)", text, re.MULTILINE)) <= {"python", "sh"}  # doctests run the former
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        assert len(commands_in(block)) == block.count("\n")
        assert all(run(capsys, line)[0] == 0 for line in commands_in(block))


def test_ci_runs_the_readmes_commands():
    blocks = re.findall(
        r"^```sh\n(.*?)\n```", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    assert len(blocks) == 2 and all(block in (ROOT / ".ci" / "run").read_text() for block in blocks)
