import pytest
import sympy as sp

import rggtheory as rgg
from rggtheory.formulas.quantities import read_constant
from rggtheory.kernels.kernel import read_kernel

from ..compare import close, t


def first_eigenvalue(kernel, **options):
    return rgg.spectrum(kernel, 7, degree=1, digits=25, **options).eigenvalues[1]


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("logistic(t)", ["logistic", "Sigmoid(t)", "EXPIT( t )", "K(t) = 1/(1 + e^(-t))", "exp(t)/(1+exp(t))"]),
        ("logistic(t)", ["(1 + tanh(t/2))/2", "1/(1+e^-t)", "1/(1 + E**(−t))", "1/(1+e^{-t})"]),
        ("probit(t)", ["Phi(t)", "Φ(t)", "(1 + erf(t/√2))/2", "erfc(-t/sqrt(2))/2"]),
        ("1/2 + t/4", ["0.5 + 0.25t", ".5+2.5e-1*t", "½ + ¼t", "(2 + t)÷4", "0.25·t + 0.5", "0.25×(t+2)", "[2+t]/4"]),
        ("(1 + t)^2/4", ["(1+t)(1+t)/4", "(1+t)²/4", "(1 + 2t + t**2)/4", "(1 + t(2 + t))/4"]),
        (
            "t >= 1/2",
            [
                "t ≥ 0.5",
                "1/2 < t",
                "step(t - 1/2)",
                "Heaviside(2t-1)",
                "1{t >= 1/2}",
                "sqrt(t >= 1/2)*(2 > 1)",
                "min(t, t < 2) > 1/2",
                "not t < 1/2",
            ],
        ),
        ("t >= 1/2", ["Piecewise((0, t < 1/2), (1, True))", "(1 + sign(t - 1/2))/2", "t^3 > 1/8", "acos(t) < π/3"]),
        ("max(t, 0)", ["relu", "ReLU(t)", "(t + |t|)/2", "t*(t > 0)", "-min(-t, 0)", "(t + sqrt(t^2))/2"]),
        ("(t > 0)*(t < 1/2)", ["0 < t < 1/2", "(t > 0) & (t < 1/2)", "abs(t - 1/4) < 1/4", "1 - (t < 0 or t > 1/2)"]),
        ("1 - acos(t)/pi", ["1/2 + arcsin(t)/π", "1 - ArcCos(t)/pi"]),
    ],
)
def test_spellings_give_the_same_numbers(clean, typed):
    for text in typed:
        assert close(first_eigenvalue(text), first_eigenvalue(clean), 24), text


def test_expressions_and_callables():
    truth, real = first_eigenvalue("logistic(t/10)"), sp.Symbol("t", real=True)
    assert first_eigenvalue(1 / (1 + sp.exp(-0.1 * real))) == truth
    assert first_eigenvalue(lambda x: 1 / (1 + sp.exp(-x / 10))) == truth
    assert first_eigenvalue(lambda x, beta: 1 / (1 + sp.exp(-beta * x)), params={"beta": 0.1}) == truth


@pytest.mark.parametrize("name", ["beta", "gamma", "lambda", "S", "N", "I", "β", "r_1"])
def test_any_name_is_a_parameter(name):
    assert first_eigenvalue(f"1/2 + {name}*t", params={name: "1/4"}) == sp.Rational(1, 14)


@pytest.mark.parametrize("text", ["1e6", "10^6", "10**6", "1_000_000", "1000000.0", 1e6, 10**6, "2e6/2"])
def test_numbers_are_exact(text):
    assert read_constant(text, "n") == sp.Integer(10**6)


def test_a_decimal_is_what_was_typed():
    assert read_constant(0.1, "p") == read_constant("0.1", "p") == sp.Rational(1, 10)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("logistc(t)", "did you mean logistic"),
        ("logistc", "did you mean logistic"),
        ("phi(t)", "density"),
        ("1/2 + x/4", "does not depend on t"),
        ("1/2", "constant"),
        ("t >= 2", "constant"),
        ("(1 + t", "closing"),
        ("1/2t", "ambiguous"),
        ("e^2t", "ambiguous"),
        ("sin^2(t)", "brackets"),
        ("0,5 + t/4", "decimals take a point"),
        ("t.__class__", "no meaning"),
        ("__import__('os').system('true')", "no meaning"),
        ("", "ends"),
        ("t/0", "finite"),
        ("9^9^9^9*t", "too large"),
        ("1e999999999*t", "too large"),
        ("exp(10^9*log(9))*t", "too large"),
        ("(2t)^(10^9)", "too large"),
        ("t^100000", "limit"),
        ("(" * 200 + "t" + ")" * 200, "nested"),
        ("abs(" * 30 + "t" + " - 1/3)" * 30, "too many cases"),
        ("hard(1.5)", "between 0 and 1"),
        ("hard(t)", "cannot depend on t"),
        ("Piecewise((t, t > 0))", "not defined"),
        (sp.airyai(t + 2) / 2, "cannot hold airyai"),
        (3, "a callable or a table"),
    ],
)
def test_refusals_name_the_cause(kernel, message):
    with pytest.raises(rgg.InputError, match=message):
        rgg.threshold(kernel)


def test_parse_gives_a_condition_as_its_indicator():
    assert [rgg.parse("2*(t > 1/2) + 1").subs(t, x) for x in (0, 1)] == [1, 3]


def test_parse_reads_a_phase_diagram_back():
    law = rgg.threshold("hard(n^(-a))").d_test.law
    for a in (sp.Rational(1, 3), 1):
        assert close(rgg.parse(str(law)).subs({"a": a, "n": 1000}), law.subs({"a": a, "n": 1000}), 20)


def test_unknown_parameters_are_refused():
    with pytest.raises(rgg.InputError, match="its parameters are beta"):
        read_kernel("logistic(beta*t)", {"bta": 2})


@pytest.mark.parametrize("kernel", ["exp(beta*(t - 1))", "t >= tau", "hard(1/2)", "p + r*t + t^2/d"])
def test_parse_reads_answers_back(kernel):
    result = rgg.spectrum(kernel, degree=2)
    for value, text in zip(result.eigenvalues, result.to_dict()["eigenvalues"], strict=True):
        point = {x: 9 if x.name == "d" else sp.Rational(1, 5) for x in value.free_symbols}
        assert close(rgg.parse(text).subs(point), value.subs(point), 20)


def test_a_long_decimal_exponent_is_not_multiplied_out():
    found = rgg.spectrum("1/2 + n^0.6234567891*t/1000", d=10, n=2000).eigenvalues[1]
    assert abs(found - 2000**0.6234567891 / 5000) < 1e-16
