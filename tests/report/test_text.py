import json
import math
import re

import pytest
import sympy as sp

import rggtheory as rgg
from rggtheory.grids import traced
from rggtheory.results import print_order, text_of

from ..test_cli import run


def test_text_and_latex_have_six_digits_and_data_has_fifteen(capsys, tmp_path):
    line = "threshold --kernel logistic -n 10000"
    assert "353.181 " in run(capsys, line)[1] and "353.181 " in run(capsys, f"{line} --latex")[1]
    assert "353.1806957 " in run(capsys, f"{line} --digits 10")[1]
    assert json.loads(run(capsys, f"{line} --json")[1])["d_test"]["value"] == "353.180695723683"
    assert "353.180695723683" in run(capsys, f"sweep {line} --csv")[1]
    run(capsys, f"sweep {line} --output {tmp_path / 'rows.csv'}")
    assert "353.180695723683" in (tmp_path / "rows.csv").read_text()


def test_details_come_only_on_request(capsys):
    plain, verbose = (run(capsys, f"threshold --kernel 1/2+t^3/2{x}")[1] for x in ("", " --verbose"))
    assert all(x in verbose and x not in plain for x in ("b_1 ~", "one-degree forms", "does not apply"))
    assert run(capsys, "threshold --kernel logistic --verbose --json")[0] == 2
    with pytest.raises(rgg.InputError, match="verbose"):
        rgg.moment("triangle").to_text(verbose=True)


@pytest.mark.parametrize(("kernel", "name"), [("hard(p)", "z"), ("hard(z)", "z_1"), ("(1 - q)/10 + q*hard(1/10)", "z")])
def test_a_law_in_the_normal_density_is_the_law(kernel, name):
    found = rgg.threshold(kernel)
    text = " ".join(str(found).split())
    level = rgg.parse(re.search(rf"Here {name} = Phi\^-1\((.*?)\), and", text)[1])
    law = re.search(r"d_test \(detection\) (.*?) 1 ", text)[1]
    printed = rgg.parse(law.replace(f"phi({name})", f"(exp(-{name}^2/2)/sqrt(2*pi))"))
    values = {"n": 10, "p": sp.Rational(1, 7), "z": sp.Rational(1, 7), "q": sp.Rational(1, 3)}
    quantile = sp.sqrt(2) * sp.erfinv(2 * level.subs(values) - 1)
    assert "erfinv" not in text
    assert float(printed.subs(name, quantile).subs(values) / found.d_test.law.subs(values)) == pytest.approx(1, 1e-5)


def test_each_range_of_a_phase_diagram_keeps_its_status_in_latex():
    found = rgg.threshold("probit(n^a*t)", digits=3)
    lines = [x for x in found.to_latex().splitlines() if x.startswith(r"d_{\mathrm{test}}")]
    statuses = [x.status for x in found.d_test.phases if x.law is not None]
    assert {"proved", "conjectured"} == set(statuses) and r"\wedge" not in found.to_latex()
    assert all(status in line for status, line in zip(statuses, lines, strict=True))
    assert r"- \frac{1}{2} < a < \frac{1}{14}" in lines[0]


def test_kernels_and_numbers_are_set_as_mathematics():
    kernels = ["1/2 + t^3/2", "probit(t)", "t >= 1/2", "exp(-dist)"]
    text = rgg.sweep("spectrum", kernel=kernels, d=100, degree=1, digits=3).to_latex()
    assert all(x in text for x in (r"\frac{t^{3}}{2}", r"\Phi", r"\mathbf{1}\left\{t \geq", r"e^{- \|x - y\|}"))
    assert "textascii" not in text and "= 353 " in rgg.threshold("logistic(t)", 10000, digits=3).to_latex()


def test_a_curve_gets_more_points_only_where_it_bends():
    def kinked(n):
        return {"x": sp.Float(max(n**0.5, n**2 / 3e5))}

    assert len(traced(lambda n: {"x": sp.Float(n**0.75)}, 100, 10**8)) == 5
    places = [n for n, _ in traced(kinked, 100, 10**8)]
    assert min(abs(math.log10(n / 3e5 ** (2 / 3))) for n in places) < 0.1 and len(places) < 14


def test_a_long_formula_reads_back_as_itself():
    value = rgg.spectrum("probit(t - 1)", series=8, degree=2).traces[4]
    assert print_order(value) == "none"
    assert abs((rgg.parse(text_of(value)) / value).subs("d", 7).evalf(40) - 1) < 1e-35
