import pickle
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import rggtheory as rgg

from ..test_cli import run


def drawn(result, **options):
    ax = result.plot(Figure().subplots(), **options)
    ax.figure.draw_without_rendering()
    assert ax.get_xlabel() and ax.get_ylabel() and ax.get_title()
    return {line.get_label(): line for line in ax.lines}, ax


def test_boundaries_are_the_roots_and_are_dashed_unless_proved():
    lines, ax = drawn(rgg.threshold("hard(1/2)"))
    test, estimation = lines[r"$d_{\mathrm{test}}$, order proved"], lines[r"$d_{\mathrm{est}}$, conjectured"]
    assert (test.get_linestyle(), estimation.get_linestyle()) == ("-", "--")
    assert np.allclose(test.get_ydata() / test.get_xdata() ** 3, 8 / np.pi**3, rtol=0.02)
    assert len({region.get_hatch() for region in ax.collections}) == 3


def test_the_phase_diagram_is_solid_where_theorems_reach():
    ax = drawn(rgg.threshold("probit(n^a*t)"))[1]
    thick = [
        line for line in ax.lines if line.get_color() == "black" and line.get_linewidth() > 2 and len(line.get_xdata())
    ]
    for a, exponent, style in ((0, 0.75, "-"), (1, 2.25, "--"), (1.8, 3, "-")):
        (line,) = [x for x in thick if np.isfinite(np.interp(a, *x.get_data()))]
        assert np.interp(a, *line.get_data()) == pytest.approx(exponent) and line.get_linestyle() == style


def test_the_panels_of_a_spectrum():
    found = pickle.loads(pickle.dumps(rgg.spectrum("probit(3t - 1)", 10**40, degree=12)))
    shares = drawn(found, kind="shares")[0]
    assert sum(
        side * (10 ** shares[x].get_ydata()).sum() for side, x in ((1, "positive"), (-1, "negative"))
    ) == pytest.approx(1)
    assert min(line.get_ydata().min() for line in drawn(found, kind="eigenvalues")[0].values()) < -400
    t, kernel = drawn(rgg.spectrum("hard(1/10)", 3), kind="kernel")[0]["$K(t)$"].get_data()
    assert t[kernel > 0].min() == pytest.approx(0.8, abs=0.003)


def test_the_lemmas_lie_above_a():
    lines = drawn(pickle.loads(pickle.dumps(rgg.wick("exp(t - 1)", 3, degree=4))))[0]
    assert all(lines[x].get_ydata()[-1] > lines[r"$|a_\ell|$"].get_ydata()[-1] for x in ("Lemma 8", "Lemma 9"))


def test_simulated_points_follow_the_power_curve():
    lines, ax = drawn(rgg.power("(1 + t)/2", 60, power=0.5), trials=150)
    d, observed = ax.containers[0].lines[0].get_data()
    assert len(d) > 3 and np.abs(np.interp(d, *lines["normal approximation"].get_data()) - observed).max() < 0.15


def test_a_sweep_has_a_curve_for_each_kernel():
    lines, ax = drawn(rgg.sweep("threshold", kernel=["logistic(t)", "(1 + t)/2"], n="1e2:1e6:3"), y="d_est.value")
    assert (
        lines[r"$\frac{t}{2} + \frac{1}{2}$"].get_ydata().tolist() == pytest.approx([10, 100, 1000])
        and ax.get_xscale() == "log"
    )


def test_a_sweep_says_what_is_drawn_against_what():
    _, ax = drawn(rgg.sweep("spectrum", kernel="1/2 + beta*t^3", params={"beta": "0.1:0.5:3"}, d=5, degree=1))
    assert ax.get_title() == r"$\lambda_{1}$ against $\beta$, for $K$ = $\beta \, t^{3} + \frac{1}{2}$"


def test_a_file_is_written_once(capsys, tmp_path):
    line = f"spectrum --kernel logistic -d 9 --plot {tmp_path / 'figure.pdf'}"
    assert [run(capsys, x)[0] for x in (line, line, f"{line} --overwrite")] == [0, 2, 0]
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_without_matplotlib_the_install_command_is_given(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert run(capsys, "threshold --kernel logistic --plot x.png") == (
        2,
        "",
        "rggtheory: figures need matplotlib: run pip install matplotlib\n",
    )


def test_what_cannot_be_drawn():
    for result, cause in (
        (rgg.spectrum("logistic"), "needs d"),
        (rgg.threshold("p + r*t"), "set"),
        (rgg.moment("K4"), "no figure"),
    ):
        with pytest.raises(rgg.InputError, match=cause):
            result.plot(Figure().subplots())
