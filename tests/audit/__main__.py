import sys

from . import coverage, draw_case, patterns


def main(count=200, seed=0):
    wrong = short = compared = 0
    for i in range(seed, seed + count):
        case = draw_case(i)
        faults, lacking = case.wrong(), case.short()
        wrong, short, compared = wrong + len(faults), short + len(lacking), compared + len(case.shown)
        if faults or lacking:
            print(i, case.text, f"digits={case.digits}", "wrong:", faults, "short:", lacking, flush=True)
    print(f"{count} cases, {compared} values and verdicts: {wrong} wrong, {short} short of the digits asked for")
    return wrong > 0


task = {"coverage": coverage.table, "search": patterns.search}.get(next(iter(sys.argv[1:]), None))
sys.exit((task or main)(*map(int, sys.argv[1 + bool(task) :])))
