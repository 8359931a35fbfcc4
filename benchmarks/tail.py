"""Ordinary requests, drawn at random, each as a new process: python -m benchmarks.tail [COUNT [SEED]]"""

from __future__ import annotations

import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict

from .everyday import write_files
from .timing import row

PATIENCE = 20  # seconds
# Each <name> is drawn from its list, again and again until none is left.
CHOICES = {
    "slope": ["1", "2", "3", "5", "3/2", "0.7", "10"],
    "shift": ["0", "1", "1/2", "2", "0.3"],
    "small": ["1/2", "1/3", "1/4", "1/5", "1/10", "0.05"],
    "sigmoid": ["logistic", "probit"],
    "smooth": ["<sigmoid>(<slope>*t - <shift>)", "<small>*exp(<slope>*(t - 1))", "1/2 + <small>*sin(<slope>*t)"],
    "polynomial": ["1/2 + <small>*t", "((1 + t)/2)^<m>", "1/2 + <small>*t^<m>"],
    "rough": ["hard(<small>)", "t >= <small>", "<small> + relu(t)/2", "1 - acos(t)/pi", "<small>*abs(t)"],
    "scaled": ["<sigmoid>(<slope>*sqrt(d)*t - <shift>)", "<sigmoid>(n^(<small>)*t)", "hard(n^(-<small>))"],
    "fixed": ["<smooth>", "<smooth>", "<polynomial>", "<rough>"],
    "any": ["<fixed>", "<fixed>", "<fixed>", "<scaled>"],
    "real": ["<sigmoid>(<slope>*t - <shift>)", "<small>*exp(-<slope>*dist^2/2)", "hard(<small>)"],
    "family": ["<sigmoid>(n^a*t)", "hard(n^-a)", "(1 + n^-a*t)/2", "probit(t + n^a)", "1/2 + abs(t)/4 + t/n^a/4"],
    "m": ["2", "3", "4", "5"],
    "n": ["200", "1000", "5000", "1e4", "1e5", "1e6"],
    "few": ["100", "200", "300"],
    "d": ["10", "20", "50", "100", "300", "1000", "1e4"],
    "graph": ["triangle", "C4", "C5", "diamond", "K2,3", "K4"],
    "size": ["2000", "20000"],
}
KINDS = {
    "threshold": (6, "threshold --kernel '<any>' -n <n>"),
    "threshold, cube": (2, "threshold --kernel '<any>' -n <n> --latent cube"),
    "threshold, Gaussian": (2, "threshold --kernel '<real>' -n <n> --latent gaussian"),
    "threshold, unequal": (1, "threshold --kernel '<sigmoid>(<slope>*t)' --alpha 'i^(-<small>)' -n <n>"),
    "threshold, channel": (1, "threshold --kernel '<fixed>' -n <n> --channel gaussian"),
    "threshold, density": (1, "threshold --kernel '<sigmoid>(sqrt(d)*t + b)' --density <small> -n <n>"),
    "phase diagram": (1, "threshold --kernel '<family>'"),
    "spectrum": (3, "spectrum --kernel '<fixed>' -d <d>"),
    "spectrum, cube": (1, "spectrum --kernel '<fixed>' -d <d> --latent cube"),
    "spectrum, Gaussian": (1, "spectrum --kernel '<real>' -d <d> --latent gaussian"),
    "series": (1, "spectrum --kernel '<smooth>' --series <m>"),
    "expand": (1, "expand --kernel '<polynomial>'"),
    "wick": (1, "wick --kernel '<smooth>' -k <m> --graph 1-2 -d <d>"),
    "moment": (1, "moment --graph <graph> --kernel '<fixed>' -d <d>"),
    "patterns": (1, "patterns --kernel '<fixed>' -n <n>"),
    "anisotropic": (1, "anisotropic --alpha 'i^(-<small>)' -d <d> -n <few> -p <small>"),
    "distance": (1, "distance --gamma <small> --beta <slope> -n <n>"),
    "power": (1, "power --kernel '<fixed>' -n <n> -d <d>"),
    "power, solved": (2, "power --kernel '<fixed>' -n <n> --power 0.8"),
    "simulate": (1, "simulate --kernel '<fixed>' -n <few> -d <d> --trials 20 --seed <m>"),
    "detect": (1, "detect <size>.edges"),
    "sweep": (1, "sweep threshold --kernel '<fixed>' -n 1e3:1e7:9"),
}


def drawn(template: str, generator: random.Random) -> str:
    while "<" in template:
        template = re.sub(r"<(\w+)>", lambda x: generator.choice(CHOICES[x[1]]), template)
    return template


def _seconds(folder: str, *arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    try:
        run = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return PATIENCE, f"stopped after {PATIENCE} s"
    return time.perf_counter() - start, run.stderr.strip() if run.returncode else ""


def tail(count: int = 300, seed: int = 0) -> None:
    generator, times, yardsticks = random.Random(seed), [], []
    kinds = generator.choices(list(KINDS), [weight for weight, _ in KINDS.values()], k=count)
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder)
        for i, kind in enumerate(kinds):
            request = drawn(KINDS[kind][1], generator)
            yardsticks += [_seconds(folder, "-c", "import sympy")[0]] if i % 10 == 0 else []
            seconds, refusal = _seconds(folder, "-m", "rggtheory", *shlex.split(request))
            times.append((seconds, kind, request))
            if refusal or seconds > 3 * min(yardsticks):
                print(f"{seconds:.1f} s: {request}", *refusal.splitlines()[-1:], file=sys.stderr)
    ratios, yardstick = defaultdict(list), statistics.median(yardsticks)
    for seconds, kind, request in times:
        ratios[kind].append((seconds / yardstick, request))
    row("Kind", "requests", "median, over `import sympy`", "worst", "which is")
    for kind, found in sorted(ratios.items(), key=lambda x: max(x[1]), reverse=True):
        row(kind, len(found), statistics.median(x for x, _ in found), max(found)[0], f"`{max(found)[1]}`")
    everything = sorted(seconds / yardstick for seconds, *_ in times)
    within, past = sum(x <= 3 for x in everything), sum(x > 10 for x in everything)
    print(f"\nOf {count}: median {statistics.median(everything):.1f}; {within} within 3 times; {past} past 10 times.")
    print(f"`import sympy` takes {yardstick:.2f} s.")


if __name__ == "__main__":
    tail(*map(int, sys.argv[1:]))
