"""Draws a model of a family, plants a fault of each kind in its file, and checks each."""

import random
import warnings
from typing import NamedTuple

import numpy as np
import onnx

import onnxferry
from planted_faults.effect import CHANGES, Witness
from planted_faults.faults import KINDS, plant
from planted_faults.subjects import FAMILIES

CAUGHT = "caught"
MISSED = "missed"
STOPPED = "no verdict"  # As where the faulty file needs too much memory.
FALSE_ALARM = "false alarm"


class Result(NamedTuple):
    outcome: str
    kind: str
    detail: str


def _export(subject):
    def convert():
        return onnxferry.convert(subject.model, **subject.options, **subject.export_options)

    try:
        return convert()
    except onnxferry.BadInputError as error:
        if "--sample" not in str(error):
            raise
        subject.options["sample"] = subject.spare_sample
        return convert()


def _without_anchors(data):
    model = onnx.load_from_string(data)
    del model.metadata_props[:]
    return model.SerializeToString()


def _verdict(subject, file):
    try:
        onnxferry.check(subject.model, file, **subject.options)
    except onnxferry.CheckFailedError:
        return CAUGHT
    except (onnxferry.BadInputError, onnxferry.UnsupportedError):
        return STOPPED
    return MISSED


def _results(family, seed, folder, anchors):
    draw = random.Random(f"{family} {seed}")
    try:
        subject = FAMILIES[family](draw, folder)
        converted = _export(subject)
    except onnxferry.CheckFailedError as error:
        yield Result(FALSE_ALARM, "", f"{subject.name}\n    {error}")
        return
    except (onnxferry.UnsupportedError, onnxferry.BadInputError):
        return
    witness = Witness(subject, converted, np.random.default_rng(draw.randrange(2**31)))
    for kind in KINDS:
        if not (planted := plant(converted.onnx, kind, draw)):
            continue
        faulty, fault = planted
        outcome, shown_by = witness.effect_of(faulty)
        detail = f"{subject.name}\n    {fault}"
        if outcome == CHANGES:
            (folder / "faulty.onnx").write_bytes(faulty if anchors else _without_anchors(faulty))
            outcome = _verdict(subject, folder / "faulty.onnx")
            with np.printoptions(threshold=12, edgeitems=4, linewidth=200):
                detail += f"\n    shown by {[np.ravel(x) for x in shown_by.values()]}"
        yield Result(outcome, kind.__name__.replace("_", " "), detail)


def run(family, seed, folder, anchors=True):
    """The same family and seed give the same results."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return list(_results(family, seed, folder, anchors))
