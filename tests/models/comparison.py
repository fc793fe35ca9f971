"""Compares a whole model's outputs with MXNet's."""

import numpy as np

_SCORES = 1


def vacuity(model, expected):
    """Says why agreeing with these outputs would prove nothing, or returns None."""
    if not all(np.isfinite(output).all() for output in expected):
        return "MXNet's outputs are not finite"
    if any(output.size > 1 and output.min() == output.max() for output in expected):
        varied = any(output.min() != output.max() for output in expected)
        if not (model.detector and varied):
            return "one of MXNet's outputs is constant"
    if model.detector and not (expected[_SCORES] > 0).any():
        return "MXNet detects nothing"
    return None


def _in_order_of(actual, expected, scales, tolerance):
    """Reorders detections to match: scores that differ only by rounding may sort either way."""

    def rows(outputs, image):
        parts = [o[image].reshape(o.shape[1], -1) / s for o, s in zip(outputs, scales, strict=True)]
        return np.concatenate(parts, axis=1)

    actual = [output.copy() for output in actual]
    for image in range(len(expected[0])):
        ours, theirs = rows(actual, image), rows(expected, image)
        misplaced = np.flatnonzero(np.abs(ours - theirs).max(axis=1) > tolerance)
        free, order = list(misplaced), np.arange(len(ours))
        for row in misplaced:
            order[row] = free.pop(np.abs(ours[free] - theirs[row]).max(axis=1).argmin())
        for index, output in enumerate(actual):
            # Scores stay in place, so that only rows whose scores tie can trade places.
            if index != _SCORES:
                output[image] = output[image][order]
    return actual


def difference(model, actual, expected):
    """Describes how the outputs depart from MXNet's, or returns None."""
    ours, theirs = ([f"{a.dtype}{list(a.shape)}" for a in side] for side in (actual, expected))
    if ours != theirs:
        return f"got {', '.join(ours)}, expected {', '.join(theirs)}"
    scales = [float(np.abs(output).max()) or 1 for output in expected]
    if model.detector:
        actual = _in_order_of(actual, expected, scales, model.tolerance)
    for index, scale in enumerate(scales):
        errors = np.abs(actual[index].astype(np.float64) - expected[index]) / scale
        if wrong := np.count_nonzero(~(errors <= model.tolerance)):
            return (
                f"output {index}: {wrong} of {errors.size} values differ, "
                f"by up to {errors.max():.2g} of the largest"
            )
    return None


def _share_missed(actual, expected):
    """Of the first image's detections, those that no box of their class overlaps by half."""
    (our_ids, _, ours), (ids, scores, theirs) = ([o[0] for o in s] for s in (actual, expected))
    ours, theirs = ours[None], theirs[:, None]

    def area(low, high):
        return np.maximum(high - low, 0).prod(axis=-1)

    common = area(np.maximum(ours, theirs)[..., :2], np.minimum(ours, theirs)[..., 2:])
    either = sum(area(boxes[..., :2], boxes[..., 2:]) for boxes in (ours, theirs)) - common
    found = ((2 * common >= either) & (ids == our_ids.T)).any(axis=1)
    return 1 - found[scores[:, 0] > 0].mean()


def disagreement(model, actual, expected):
    """For quantised models: the largest relative error in the 2-norm, or the detections missed."""
    if model.detector:
        return _share_missed(actual, expected)
    pairs = zip(actual, expected, strict=True)
    return max(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs) for ours, theirs in pairs)


def difference_in_any_order(model, actual, expected):
    """For MXNet's exporter, which keeps the outputs' names but not their order."""
    if len(actual) != len(expected):
        return difference(model, actual, expected)

    def distance(ours, theirs):
        if ours.shape != theirs.shape:
            return np.inf
        return np.abs(np.sort(ours, axis=None) - np.sort(theirs, axis=None)).mean()

    free, matched = list(actual), []
    for theirs in expected:
        matched.append(free.pop(np.argmin([distance(ours, theirs) for ours in free])))
    return difference(model, matched, expected)
