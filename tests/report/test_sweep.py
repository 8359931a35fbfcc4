import csv
import json
import pickle

import numpy as np
import pytest
import sympy as sp

import rggtheory as rgg
from rggtheory.grids import values_of
from rggtheory.jobs import sweep as job

from ..test_cli import run


@pytest.mark.parametrize(
    ("name", "given", "values"),
    [
        ("n", "1e2:1e30:3", [100, 10**16, 10**30]),
        ("n", "10:50:3:lin", [10, 30, 50]),
        ("d", "2:4:9", [2, 3, 4]),
        ("d", "2.5:10:3", ["5/2", 5, 10]),
        ("b", "1:1/100:3:log", [1, "1/10", "1/100"]),
        ("n", np.logspace(1, 2, 3), [10, 32, 100]),
    ],
)
def test_ranges(name, given, values):
    assert values_of(name, given) == [sp.Rational(x) for x in values]


def test_commas_within_a_value_do_not_make_a_list():
    assert values_of("kernel", "max(t, 0), min(1, 1 + t)") == ["max(t, 0)", "min(1, 1 + t)"]
    assert [len(values_of("alpha", x)) for x in ("1,2", [1, "1/2"], ["1,2", "1/i"])] == [1, 1, 2]
    assert [len(values_of("graph", x)) for x in ("K2,3", [(1, 2), (2, 3)], ["K4", "C4"])] == [1, 1, 2]


def test_each_row_is_the_commands_own_answer():
    found = rgg.sweep(rgg.threshold, kernel="logistic(t + b)", n=[100, 10**6], params={"b": "0:1:2"})
    assert found.swept == ("n", "params.b") and len(found.rows) == 4
    for row in found.rows:
        alone = rgg.threshold("logistic(t + b)", row.n, params={"b": row["params.b"]})
        for name in ("d_test", "d_est", "four_cycle"):
            assert all(value == getattr(getattr(alone, name), key) for key, value in row[name].items())
    spectra = rgg.sweep("spectrum", kernel="exp(t - 1)", d="3,9")
    assert spectra.to_dict()["rows"][1] == {**rgg.spectrum("exp(t - 1)", 9).to_dict(), "error": None}
    assert rgg.sweep("spectrum", kernel="exp(t - 1)", d="3,9", jobs=2) == spectra == pickle.loads(pickle.dumps(spectra))


def test_a_point_that_fails_is_a_row(capsys):
    status, out, _ = run(capsys, "sweep power --kernel 2t --kernel (1+t)/2 -n 60 -d 4")
    assert status == 0 and "failed: the kernel leaves" in out.splitlines()[1] and "102660" in out.splitlines()[2]


def test_csv_holds_decimals_and_no_formula(capsys):
    out = run(capsys, "sweep spectrum --kernel -t/4+1/2 --kernel =cmd() -d 3 --degree 1 --digits 5 --csv")[1]
    good, bad = csv.DictReader(out.splitlines())
    assert (good["kernel"], good["eigenvalues.1"], bad["kernel"]) == ("'-t/4+1/2", "-0.16667", "'=cmd()") and bad[
        "error"
    ]


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_an_interrupt_loses_no_row_and_no_file_is_replaced(tmp_path, monkeypatch, capsys, suffix):
    path, answer, seen = tmp_path / f"rows.{suffix}", job._answer, []

    def interrupted(command, point):
        seen.append(path.read_text())
        if len(seen) == 3:
            raise KeyboardInterrupt
        return answer(command, point)

    monkeypatch.setattr(job, "_answer", interrupted)
    line = f"sweep moment --graph C4 -d 2:6:5:lin --output {path} --json"
    status, out, _ = run(capsys, line)
    written = path.read_text()
    rows = json.loads(written)["rows"] if suffix == "json" else list(csv.DictReader(written.splitlines()))
    assert status == 130 and [row["d"] for row in rows] == ["2", "3"] and len(json.loads(out)["rows"]) == 2
    assert len(seen[0]) < len(seen[1]) < len(seen[2])
    assert run(capsys, line)[0] == 2 and path.read_text() == written
    assert run(capsys, f"{line} --overwrite")[0] == 0 and len(path.read_text()) > len(written)


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("parse", {}, "runs one of"),
        ("threshold", {"kernel": "logistic", "d": 3}, "unexpected"),
        ("threshold", {"kernel": "logistic", "n": "10:100"}, "FIRST:LAST:COUNT"),
        ("threshold", {"kernel": "logistic", "n": "0:100:3"}, "positive"),
        ("spectrum", {"kernel": "logistic", "n": range(1000), "d": range(1000)}, "100000 points"),
        ("moment", {"graph": "K4", "output": "rows.xlsx"}, ".csv or .json"),
    ],
)
def test_refusals(command, options, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.sweep(command, **options)
