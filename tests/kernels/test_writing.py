"""Kernels as people have them: LaTeX, special functions, and hard(p) within a formula."""

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import rggtheory as rgg
from rggtheory.isolation import isolated
from rggtheory.kernels.kernel import read_kernel

from ..compare import close, same

PASTED = {
    r"$K(t)=\gamma\mathop{\rm exp}(-\beta(1-t))$": "gamma*exp(-beta*(1 - t))",
    r"$K(t)=p+rt$,": "p + r*t",
    r"K(t)={\mathbf{1}\left\{{t\geq\tau}\right\}}": "t >= tau",
    r"\Phi(\sqrt{d}\,t)": "probit(sqrt(d)*t)",
    r"\gamma\exp(-\frac{\beta}{2}\|x_{i}-x_{j}\|^{2})": "gamma*exp(-beta/2*dist^2)",
    r"\[ K(x) = \frac1{1+e^{-x}}. \]": "logistic(t)",
    r"\begin{cases}1,&\text{if } t\ge0,\\ \frac14&\text{otherwise}.\end{cases}": "Piecewise((1, t >= 0), (1/4, True))",
    r"\mathbb{1}_{[0,1/2)}(t)": "0 <= t < 1/2",
    r"\mathbbm{1}_{\{\langle x,y\rangle > 0\}}": "<x, y> > 0",
    r"\frac12 + \frac{\sin^2 \pi t}{4}": "1/2 + sin(pi*t)^2/4",
    r"\frac{(t)_+^2}{\sqrt[3]{2}}": "relu(t)^2/2^(1/3)",
    r"\tanh(x^\top y)^2 \cdot \Gamma(3/2), \quad t \in [-1,1].": "tanh(t)^2*sqrt(pi)/2",
    r"\mathrm{e}^{\beta_1 (t-1)} / \log_2 n": "exp(beta_1*(t - 1))/log(n, 2)",
    "1 - angle/pi": "1 - acos(t)/pi",
    "exp(-‖x − y‖²)": "exp(2t - 2)",
}


@pytest.mark.parametrize("pasted", PASTED)
def test_pasted_kernels(pasted):
    assert read_kernel(pasted).formula == read_kernel(PASTED[pasted]).formula


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        (r"\frac12 + \input{t}", "input"),
        (r"\sigma(t)", "may be a function"),
        (r"\frac12 + t^2/2d", "ambiguous"),
        (r"\log n t", "brackets"),
        (r"\sin^{-1} t", "inverse"),
        (r"\frac{1}{2", "closing"),
        ("$t^10$", "braces"),
        ("zonal(k, t)", "degree"),
        ("besselj(t, 1)", "last argument"),
        ("beta(t - 1)", "for a product"),
    ],
)
def test_refusals(pasted, cause):
    with pytest.raises(rgg.InputError, match=cause):
        rgg.threshold(pasted)


PARTS = [
    r"\frac",
    r"\sqrt",
    r"\left(",
    r"\right)",
    r"{",
    r"}",
    r"{",
    r"}",
    r"^",
    r"_",
    r"t",
    r"t",
    r"1",
    r"2",
    r".",
    r",",
    r"+",
    r"-",
    r"/",
    r"(",
    r")",
    r"[",
    r"]",
    r"|",
    r"&",
    r"\\",
    r"$",
    r"=",
    r"<",
    r"\ge",
    r"\in",
    r"\beta",
    r"\exp",
    r"\log",
    r"\mathbf{1}",
    r"\{",
    r"\}",
    r"\begin{cases}",
    r"\end{cases}",
    r"\text{if}",
    r"\text",
    r"\max",
    r"\Phi",
    r"\langle",
    r"x",
    r"y",
    r"\rangle",
    r"\|",
    r"\cdot",
    r"\def",
    r"%",
    r"\pi",
    r"n",
    r"d",
    r"e",
    r"\mathrm",
    r"\Gamma",
]


@settings(max_examples=300)
@given(
    st.sampled_from(list(PASTED)),
    st.lists(st.tuples(st.integers(0, 70), st.integers(0, 4), st.sampled_from(PARTS)), max_size=3),
)
def test_damaged_latex_is_read_or_refused(text, changes):
    for place, length, part in changes:
        text = f"{text[:place]}{part} {text[place + length :]}"
    try:
        assert rgg.parse(f"${text}$") is not None and isolated(read_kernel)(f"${text}$").formula is not None
    except rgg.InputError as refusal:
        assert str(refusal)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("1/2 + besselj(1, 3t + 1)/2", lambda t: (1 + mpmath.besselj(1, 3 * t + 1)) / 2),
        ("besselk(1/2, 3 + t)", lambda t: mpmath.besselk(0.5, 3 + t)),
        ("1/gamma(4 + t)", lambda t: mpmath.rgamma(4 + t)),
        ("1/2 + erfinv(t/3 + 1/10)", lambda t: 0.5 + mpmath.erfinv(t / 3 + mpmath.mpf(1) / 10)),
        ("beta(2 + t, 3)", lambda t: mpmath.beta(2 + t, 3)),
        (
            "1/2 + legendre(3, t)/4 + hermite(2, t)/9",
            lambda t: 0.5 + mpmath.legendre(3, t) / 4 + mpmath.hermite(2, t) / 9,
        ),
    ],
)
def test_special_functions_against_mpmath(text, function):
    with mpmath.workdps(25):
        truth = mpmath.quad(lambda t: function(t) * t * (1 - t * t) * 0.75, [-1, 0, 1])
    assert close(rgg.spectrum(text, 5, degree=1, raw=True, digits=20).eigenvalues[1], sp.Float(truth, 25), 20)


def test_a_law_with_special_functions_meets_its_root_and_can_be_typed_back():
    found = rgg.threshold("1/gamma(4 + t)", 10**12).d_test
    assert abs(found.law.subs("n", 10**12) / found.value - 1) < 1e-6
    for constant in (found.law.subs("n", 16), rgg.spectrum("hard(1/2)").eigenvalues[1].subs("d", sp.Rational(5, 3))):
        assert close(rgg.spectrum(f"t*({constant})", 2, raw=True, degree=1).eigenvalues[1], constant / 2, 15)


@pytest.mark.parametrize("latent", ["sphere", "cube"])
def test_a_kernel_written_by_its_eigenvalues(latent):
    found = rgg.spectrum("1/2 + zonal(k, t)/4 + zonal(1, t)/5", 7, params={"k": 3}, latent=latent, degree=4, raw=True)
    shares = [x * count for x, count in zip(found.eigenvalues, found.multiplicities, strict=True)]
    assert shares == [sp.S.Half, sp.Rational(1, 5), 0, sp.Rational(1, 4), 0]


@pytest.mark.parametrize(
    ("latent", "d", "digits"), [("sphere", 4, 15), ("sphere", 10**9, 30), ("cube", 51, 15), ("gaussian", 300, 5)]
)
def test_noise_scales_the_traces_of_a_step(latent, d, digits):
    noisy, plain = (
        rgg.spectrum(x, d, latent=latent, digits=digits) for x in ("(1 - 1/3)/5 + hard(1/5)/3", "hard(1/5)")
    )
    assert noisy.p == sp.Rational(1, 5) and close(noisy.traces[3] * 27, plain.traces[3], digits - 1)


def test_steps_beside_other_functions():
    cutoff = rgg.mp.density("t >= 3/10", 9)
    found, truth = (rgg.spectrum(f"{x}*logistic(t)", 9, digits=12) for x in (f"hard({cutoff})", "(t >= 3/10)"))
    assert close(found.p, truth.p, 11) and close(found.traces[4], truth.traces[4], 11)
    found = rgg.threshold("hard(1/5)*logistic(t)", 10**4).d_test
    assert abs(found.law.subs("n", 10**4) / found.value - 1) < 1e-4


def test_the_noisy_model_of_liu_and_racz():
    kernel = "(1 - n^(-1/6))/5 + n^(-1/6)*hard(1/5)"
    found = rgg.threshold(kernel, 10**6).d_test
    assert same(found.law, f"({rgg.threshold('hard(1/5)').d_test.law})/n")
    assert sum(x.applies for x in found.theorems if "Racz" in x.source) == 2
    assert close(rgg.spectrum(kernel, str(found.value), n=10**6).traces[3] * 10**9, 1, 13)
