"""Records the new and changed operator cases of some families in real MXNet."""

import argparse
from collections import defaultdict

from operators.recorder import run_in_mxnet
from operators.recordings import load_recordings, save_recordings
from operators.trial import FAMILIES, Trial, load_cases


def record(family, again):
    """Brings the family's file up to date. Returns its trials, its entries and the new keys."""
    trials = [Trial(case, dtype) for case in load_cases(family) for dtype in case.dtypes]
    known = {} if again else load_recordings(family)
    fresh = {}
    for major in (1, 2):
        jobs = {t.key: t.job for t in trials if t.case.mxnet == major and t.key not in known}
        fresh |= zip(jobs, run_in_mxnet(list(jobs.values()), major), strict=True)
    available = known | fresh
    recordings = {trial.key: available[trial.key] for trial in trials}
    if fresh or recordings.keys() != known.keys():
        save_recordings(family, recordings)
    return trials, recordings, fresh.keys()


def print_rejections(trials, recordings, fresh):
    by_case = defaultdict(list)
    for trial in trials:
        by_case[trial.case].append(trial)
    rejected = defaultdict(dict)
    for case, own in by_case.items():
        failed = [trial for trial in own if isinstance(recordings[trial.key], str)]
        if len(failed) == len(own) and not (case.invalid or own[0].refused):
            print(f"  runs in no dtype: {own[0]}\n    {recordings[own[0].key]}")
        elif not case.invalid:
            rejected[case.op] |= {t.dtype: recordings[t.key] for t in failed if t.key in fresh}
    for op, reasons in rejected.items():
        if reasons:
            print(f"  {op} rejects {', '.join(reasons)}: {next(iter(reasons.values()))[:120]}")


def print_values(trials, recordings, op):
    for trial in trials:
        if trial.case.op == op:
            print(trial, *trial.job[1].values(), "gives", recordings[trial.key], "", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", choices=FAMILIES, metavar="FAMILY")
    parser.add_argument("--again", action="store_true", help="record unchanged cases too")
    parser.add_argument("--show", metavar="OP", help="print this operator's inputs and outputs")
    options = parser.parse_args()
    for family in options.families:
        trials, recordings, fresh = record(family, options.again)
        print(f"{family}: {len(recordings)} recordings, {len(fresh)} of them new")
        print_rejections(trials, recordings, fresh)
        print_values(trials, recordings, options.show)


if __name__ == "__main__":
    main()
