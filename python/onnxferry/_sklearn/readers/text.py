"""Vectorisers of text."""

from __future__ import annotations

import codecs
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from onnxferry._graph import Agreement, Input
from onnxferry._sklearn.alphabet import Alphabet, compact
from onnxferry._sklearn.data import Data
from onnxferry._sklearn.step import Step, reads

_SPLIT_IT_YOURSELF = "to split the text yourself, set analyzer=list and pass lists of terms"
# A run of one class of characters, such as \w\w+, \S{3,} or [a-z]+.
_RUN = re.compile(
    r"(?:\(\?u\))?(?P<edge>(?:\\b)?)(?P<kind>\\[wSd]|\[[^][]+\])(?P<more>(?P=kind)*)"
    r"(?:\+|\{(?P<least>[1-9]\d*),\})(?P=edge)"
)


class _Word(NamedTuple):
    character: str
    """A regular expression."""
    shortest: int


def _word_of(model: Any) -> _Word | None:
    if model.analyzer != "word" or model.tokenizer is str.split:
        return _Word(r"\S", 1)
    run = None if model.tokenizer else _RUN.fullmatch(model.token_pattern)
    if run is None or (run["edge"] and run["kind"] != r"\w"):
        return None
    if model.ngram_range[1] > 1 and re.fullmatch(run["kind"], " "):
        return None  # Such n-grams cannot be taken apart.
    return _Word(run["kind"], int(run["least"] or 1) + len(run["more"]) // len(run["kind"]))


def _why_inexact(model: Any) -> str | None:
    if model.input != "content":
        return "it reads files; set input='content'"
    for name in ("analyzer", "preprocessor", "strip_accents"):
        if callable(getattr(model, name)):
            return f"its {name} is a function; {_SPLIT_IT_YOURSELF}"
    if _word_of(model) is None:
        return f"its words are not runs of one class of characters; {_SPLIT_IT_YOURSELF}"
    return None


def _by_length(terms: Iterable[tuple[Sequence[int], int]]) -> dict[str, Any]:
    def length(term: tuple[Sequence[int], int]) -> int:
        return len(term[0])

    tables: dict[str, Any] = {}
    for i, (_, group) in enumerate(itertools.groupby(sorted(terms, key=length), length)):
        units, columns = zip(*group, strict=True)
        tables |= {f"terms{i}": compact(units), f"columns{i}": compact(columns)}
    return tables


def _word_tables(model: Any, symbols: Mapping[str, int], stop_words: set[str]) -> dict[str, Any]:
    low, high = model.ngram_range
    terms = [(term.split(" ") if high > 1 else [term], i) for term, i in model.vocabulary_.items()]
    terms = [(words, i) for words, i in terms if low <= len(words) <= high and all(words)]
    known = sorted(stop_words.union(*(words for words, _ in terms)) - {""})
    units = {word: unit for unit, word in enumerate(known, 1)}
    return {
        "word_symbols": compact([symbols[character] for character in "".join(known)]),
        "word_lengths": compact([len(word) for word in known]),
        "is_stop_word": np.array([False, *(word in stop_words for word in known)]),
        **_by_length(([units[word] for word in words], i) for words, i in terms),
    }


def _character_tables(model: Any, symbols: Mapping[str, int]) -> dict[str, Any]:
    low, high = model.ngram_range

    def occurs(term: str) -> bool:
        # A word that is shorter than the shortest n-gram counts as a whole.
        whole_word = model.analyzer == "char_wb" and re.fullmatch(r" \S+ ", term) is not None
        return len(term) <= high and (len(term) >= low or whole_word)

    terms = model.vocabulary_.items()
    return _by_length(([symbols[c] for c in term], i) for term, i in terms if occurs(term))


def _count_given_terms(step: Step, **result: Any) -> Data:
    vocabulary = step.estimator.vocabulary_
    node = step.graph.nodes[step.data.node]
    if not isinstance(node, Input) or len(node.dims) != 2:
        return step.refuse("with analyzer=list, the model's input must be lists of terms")
    if "" in vocabulary:
        return step.refuse("its vocabulary holds the empty string, which pads the lists of terms")
    node.dims = ["N", "terms"]
    terms = np.array(sorted(vocabulary, key=vocabulary.get), object)
    return step.apply("count_given_terms", Agreement.DISCRETE, vocabulary=terms, **result)


@reads("CountVectorizer")
def counts(step: Step) -> Data:
    model = step.estimator
    result = {"width": len(model.vocabulary_), "binary": model.binary}
    result["dtype"] = np.dtype(model.dtype).name
    if model.analyzer is list:
        return _count_given_terms(step, **result)
    is_utf8 = codecs.lookup(model.encoding).name in ("utf-8", "ascii")
    if not is_utf8 and any(isinstance(text, bytes) for text in np.ravel(step.data.example)):
        return step.refuse(f"it is given bytes in {model.encoding}; decode them first")
    word = None if (reason := _why_inexact(model)) else _word_of(model)
    if word is None:
        return step.refuse(str(reason))

    stop_words = set(model.get_stop_words() or ()) if model.analyzer == "word" else set()
    alphabet = Alphabet("".join([*model.vocabulary_, *stop_words]), word.character)
    if model.analyzer == "word":
        tables = _word_tables(model, alphabet.symbols, stop_words)
    else:
        tables = _character_tables(model, alphabet.symbols)
    if "terms0" not in tables:
        return step.refuse("no term of its vocabulary fits its ngram_range")
    tables |= alphabet.tables(model.build_preprocessor(), model.lowercase)
    return step.apply_to_text(
        "count_terms",
        Agreement.DISCRETE,
        analyzer=model.analyzer,
        shortest_word=word.shortest,
        **tables,
        **result,
    )


@reads("TfidfVectorizer")
def weighted_counts(step: Step) -> Data:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer()
    vars(counter).update(vars(step.estimator))
    counted = step.member("counts", counter, "transform")
    return step.member("weights", step.estimator._tfidf, "transform", counted)


@reads("HashingVectorizer")
def hashed_counts(step: Step) -> Data:
    return step.refuse("MurmurHash3 has no translator; CountVectorizer and TfidfVectorizer export")
