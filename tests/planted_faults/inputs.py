"""Wide inputs, on which a faulty file is held against the right one. The check never sees them."""

import numpy as np
import pandas as pd
import scipy.sparse

from operators.inputs import Edges

_OTHER_SIZES = ((1,), (2, 3), (7, 4, 5), (12, 9))
_ROWS = 600


def _cast(values, dtype):
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = np.clip(np.round(values), max(limits.min, -(2**62)), min(limits.max, 2**62))
    return np.asarray(values).astype(dtype)


def _sprinkled(array, values, share, rng):
    chosen = rng.random(array.shape) < share
    return np.where(chosen, rng.choice(values, array.shape), array) if values.size else array


def _variations(rng, constants):
    """Functions from an array to another of its type and shape."""

    def edges(x):
        return Edges().generate(None, x.dtype)

    return [
        lambda x: rng.permutation(x.reshape(-1)).reshape(x.shape),
        *(
            lambda x, reach=reach: _cast(rng.uniform(-reach, reach, x.shape), x.dtype)
            for reach in (0.01, 1, 5, 100, 10_000)
        ),
        lambda x: _cast(rng.uniform(0, 3, x.shape), x.dtype),
        lambda x: _cast(x * rng.uniform(0.5, 1.5, x.shape), x.dtype),
        lambda x: _cast(rng.integers(-8, 9, x.shape) / 2, x.dtype),
        lambda x: _sprinkled(x, _cast(constants, x.dtype), 0.5, rng),
        lambda x: _sprinkled(x, edges(x)[np.isfinite(edges(x))], 0.2, rng),
        lambda x: _sprinkled(x, edges(x), 0.1, rng),
        lambda x: _sprinkled(x, edges(x), 1, rng),
    ]


def arrays_like(feeds, shapes, rng, constants):
    """The feeds, each variation of all of them and of one of them, and other sizes."""
    yield feeds
    if not feeds:
        return
    variations = _variations(rng, constants)
    for vary in variations:
        yield {name: vary(x) for name, x in feeds.items()}
        name = rng.choice(list(feeds))
        yield feeds | {name: vary(feeds[name])}
    symbols = sorted({size for shape in shapes.values() for size in shape if isinstance(size, str)})
    for sizes in _OTHER_SIZES if symbols else ():
        bound = dict(zip(symbols, np.resize(sizes, len(symbols)), strict=True))
        yield {
            name: rng.choice(x.reshape(-1), [bound.get(size, size) for size in shapes[name]])
            if x.size
            else np.zeros([bound.get(size, size) for size in shapes[name]], x.dtype)
            for name, x in feeds.items()
        }


def _varied_table(table, vary, rng):
    if isinstance(table, pd.DataFrame):
        return table.assign(
            **{name: vary(table[name].to_numpy()) for name in table.select_dtypes("number")}
        )
    if scipy.sparse.issparse(table):
        return type(table)(vary(table.toarray()))
    return vary(table) if table.dtype.kind in "iuf" else rng.permuted(table, axis=0)


def tables_like(table, rng, constants):
    """The table, one row, each variation of it, and a table with NaN in it."""
    yield table
    yield table[:1]
    if isinstance(table, list):
        if isinstance(table[0], str):
            words = [*" ".join(table).split(), "", "unseen", "ÉTÉ", "a-b", "\t"]
            yield [" ".join(rng.choice(words, rng.integers(30))) for _ in range(_ROWS)]
        return
    for vary in _variations(rng, constants):
        yield _varied_table(table, vary, rng)
    nan = np.array([np.nan])
    yield _varied_table(
        table,
        lambda x: _sprinkled(x, nan.astype(x.dtype), 0.1, rng) if x.dtype.kind == "f" else x,
        rng,
    )
