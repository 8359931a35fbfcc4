import sys

from . import coverage, draw_case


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


is_table = sys.argv[1:2] == ["coverage"]
sys.exit((coverage.table if is_table else main)(*map(int, sys.argv[1 + is_table :])))
