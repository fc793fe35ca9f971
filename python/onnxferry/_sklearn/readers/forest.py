"""Trees as the attributes of translators/sklearn/common/forest.h. No table of nodes is copied."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnxferry._sklearn.readers.snapping import snapped
from onnxferry._sklearn.step import Step

Attributes = dict[str, Any]

# The check gets the thresholds that most training rows met, in this many trees.
_TREES_TRIED = 16
_SPLITS_TRIED = 8


def numbered(prefix: str, arrays: Iterable[Any]) -> Attributes:
    return {f"{prefix}{index}": array for index, array in enumerate(arrays)}


def _records(tables: Sequence[NDArray[Any]], **fields: str) -> Attributes:
    layout: Any = tables[0].dtype.fields
    places = {f"{role}_at": layout[field][1] for role, field in fields.items()}
    return places | numbered("nodes", (t.view(np.uint8).reshape(len(t), -1) for t in tables))


def _spread(count: int) -> range:
    return range(0, count, -(-count // _TREES_TRIED))


def _busiest(table: NDArray[Any], is_tried: NDArray[np.bool_], rows: str) -> NDArray[Any]:
    splits = np.flatnonzero(is_tried)
    return table[splits[np.argsort(table[rows][splits], kind="stable")[-_SPLITS_TRIED:]]]


def _before_rounding(thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where a comparison tips for a number that is first rounded to float32."""
    nearest = thresholds.astype(np.float32)
    other = np.nextafter(nearest, np.where(nearest > thresholds, -np.inf, np.inf).astype("f4"))
    return np.asarray((nearest.astype(np.float64) + other) / 2)


def snapped_at_splits(step: Step, members: Sequence[Any], columns: Sequence[Any] = ()) -> Step:
    """A split lies halfway between two values of its node, where a third often is."""

    @cache
    def splits() -> tuple[NDArray[Any], NDArray[Any]]:
        features, thresholds = [], []
        for index, tree in enumerate(member.tree_ for member in members):
            own = tree.feature[inner := tree.children_left > 0]
            features.append(columns[index][own] if columns else own)
            thresholds.append(tree.threshold[inner])
        return np.concatenate(features), _before_rounding(np.concatenate(thresholds))

    return snapped(step, lambda index, _: splits()[1][splits()[0] == index], only_seen=True)


def decision_trees(
    step: Step, members: Sequence[Any], columns: Sequence[Any] = (), takes_nan: bool = True
) -> Attributes:
    """`columns` has the features that each member was given, unless it was given them all."""
    tables = [member.tree_.__getstate__()["nodes"] for member in members]
    for index in _spread(len(tables)):
        table = tables[index]
        is_tried = (table["left_child"] > 0) & np.isfinite(table["threshold"])
        splits = _busiest(table, is_tried, "n_node_samples")
        features = columns[index][splits["feature"]] if columns else splits["feature"]
        step.jumps_at(features, _before_rounding(splits["threshold"]))
    records = _records(
        tables,
        left="left_child",
        right="right_child",
        feature="feature",
        threshold="threshold",
        defaults_left="missing_go_to_left",
    )
    return records | numbered("columns", columns) | {"takes_nan": takes_nan}


def leaf_values(members: Sequence[Any]) -> Attributes:
    trees = [member.tree_ for member in members]
    return numbered("values", (tree.value.reshape(tree.node_count, -1) for tree in trees))


def histogram_trees(step: Step, predictors: Sequence[Any], order: NDArray[Any]) -> Attributes:
    """With their leaves' values. Their feature i is the column `order[i]` of the step's data."""
    tables = [predictor.nodes for predictor in predictors]
    for index in _spread(len(tables)):
        table = tables[index]
        is_numeric = (table["is_leaf"] | table["is_categorical"]) == 0
        splits = _busiest(table, is_numeric & np.isfinite(table["num_threshold"]), "count")
        step.jumps_at(order[splits["feature_idx"]], splits["num_threshold"])
    fields = {"left": "left", "right": "right", "feature": "feature_idx"}
    fields |= {"threshold": "num_threshold", "defaults_left": "missing_go_to_left"}
    bits = [predictor.raw_left_cat_bitsets for predictor in predictors]
    attributes = numbered("values", (table["value"][:, np.newaxis] for table in tables))
    if any(map(len, bits)):
        fields |= {"has_categories": "is_categorical", "category_set": "bitset_idx"}
        attributes |= numbered("category_bits", bits)
    return attributes | _records(tables, **fields) | {"rounds_input": False}
