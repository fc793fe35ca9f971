"""Replays the operator cases against what real MXNet recorded. See `operators/cases.py`."""

import pytest

import onnxferry
from operators.coverage import Row, load_rows, update_row
from operators.recordings import load_recordings
from operators.round_trip import MismatchError, RoundTrip, opsets_of
from operators.trial import FAMILIES, REPORTED_FAULTS, Trial, load_cases

FAILURES_SHOWN = 6


def operators_of(family):
    return list(dict.fromkeys(case.op for case in load_cases(family)))


def pytest_generate_tests(metafunc):
    named = metafunc.config.getoption("family") or FAMILIES
    families = [name for name in named if name in FAMILIES and name != REPORTED_FAULTS]
    chosen = metafunc.config.getoption("op")
    if "op" in metafunc.fixturenames:
        pairs = [(family, op) for family in families for op in operators_of(family)]
        metafunc.parametrize(("family", "op"), [p for p in pairs if not chosen or p[1] in chosen])
    else:
        metafunc.parametrize("family", families)


def hold(trial, recorded, folder, row):
    """Raises MismatchError unless we do with the trial what MXNet did, or refuse as it says."""
    rejected = isinstance(recorded, str)
    if trial.case.invalid:
        if not rejected:
            raise MismatchError("marked invalid, but MXNet runs it")
        RoundTrip(trial, folder).expect_error(onnxferry.BadInputError, trial.case.invalid)
    elif not rejected and trial.refused:
        RoundTrip(trial, folder).expect_refusal(trial.expected(recorded))
        row.add_refusal(trial)
    elif not rejected:
        RoundTrip(trial, folder).expect_agreement(trial.expected(recorded))
        row.add_pass(trial, opsets_of(trial.case))
    elif isinstance(trial.case.refused, str):
        RoundTrip(trial, folder).expect_refusal(None)
        row.add_refusal(trial)


def failures_of(case, family, folder, row):
    recordings = load_recordings(family)
    trials = [Trial(case, dtype) for dtype in case.dtypes]
    if any(trial.key not in recordings for trial in trials):
        yield f"{trials[0]}\n    not recorded; run: python tests/record.py {family}"
        return
    must_run = not (case.invalid or isinstance(case.refused, str))
    if must_run and all(isinstance(recordings[trial.key], str) for trial in trials):
        yield f"{trials[0]}\n    MXNet runs it in no dtype: {recordings[trials[0].key]}"
    for trial in trials:
        try:
            hold(trial, recordings[trial.key], folder, row)
        except MismatchError as error:
            yield f"{trial}\n    {error}"


def test_operator(family, op, folder, pytestconfig):
    row = Row(op)
    cases = [case for case in load_cases(family) if case.op == op]
    failures = [text for case in cases for text in failures_of(case, family, folder, row)]
    if pytestconfig.getoption("update_coverage"):
        update_row(family, op, None if failures else row)
    if failures:
        shown = failures if pytestconfig.getoption("op") else failures[:FAILURES_SHOWN]
        heading = f"{op}: {len(failures)} failed, {len(shown)} shown"
        pytest.fail("\n".join([heading, *shown]), pytrace=False)
    if load_rows(family).get(op) != str(row):
        pytest.fail(f"the coverage of {op} is stale; run with --update-coverage", pytrace=False)


def test_coverage_lists_only_operators_with_cases(family, pytestconfig):
    if pytestconfig.getoption("update_coverage"):
        for op in load_rows(family).keys() - operators_of(family):
            update_row(family, op, None)
    assert load_rows(family).keys() <= set(operators_of(family))
