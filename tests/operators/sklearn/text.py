import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer

from operators.estimator_cases import ROWS, Case

# Case folding that changes length or looks around, combining marks, compatibility forms, digits
# of other scripts, astral letters and each kind of white space.
PIECES = (
    *"the a an Ferry FERRY of is x_1 42 it's e-mail café CAFÉ cafe\u0301 Straße STRASSE ẞ".split(),
    *"İstanbul ıi ΟΔΟΣ οδος Σ ΑΣ' Α'Σ ΣΑ ǅ ﬁn ½ ² ٣٤ 東京 한글 हिन्दी".split(),
    *"𐐀𐐨 𝐀𝐁 😀 \U0010ffff \0".split(),
)
GAPS = (
    " ",
    " ",
    " ",
    "",
    "  ",
    ", ",
    "\t",
    "\n",
    " \r\n",
    "\u00a0",
    "\u2003",
    "\x1f",
    "\u200d",
    ".",
)


def unicode(rng):
    def text(length):
        picks = zip(rng.integers(len(PIECES), size=length), rng.choice(GAPS, length), strict=True)
        return "".join(PIECES[piece] + gap for piece, gap in picks)[: rng.integers(80)]

    texts = [text(length) for length in rng.integers(0, 14, ROWS)]
    # These hold words and characters that the vocabulary lacks.
    texts[-30:] = [t + "".join(map(chr, rng.integers(32, 0x3000, 6))) + t for t in texts[-30:]]
    return texts, None


def terms(rng):
    return [text.split() for text in unicode(rng)[0]], None


def case(vectorizer, data=unicode, **fields):
    return Case(vectorizer, data, ("float64",), **fields)


CASES = [
    *(
        case(CountVectorizer(**options), exact=True)
        for options in [
            {},
            {"lowercase": False, "binary": True, "dtype": np.float32},
            {"ngram_range": (1, 3), "stop_words": "english", "strip_accents": "unicode"},
            {"ngram_range": (2, 2), "token_pattern": r"\b\w+\b", "strip_accents": "ascii"},
            {"token_pattern": "[^,.]{3,}", "max_features": 40},
            {"tokenizer": str.split, "token_pattern": None, "stop_words": ["café", "a"]},
            {"vocabulary": ["ferry", "of the", "a", "οδος", "Ferry"], "ngram_range": (1, 2)},
            {"analyzer": "char", "ngram_range": (1, 3)},
            {"analyzer": "char_wb", "ngram_range": (1, 2), "strip_accents": "unicode"},
            {"analyzer": "char_wb", "ngram_range": (4, 5)},
        ]
    ),
    case(CountVectorizer(analyzer=list), terms, exact=True),
    case(CountVectorizer(analyzer=str.splitlines), refused="its analyzer is a function"),
    case(CountVectorizer(token_pattern=r"\w+'\w+"), refused="not runs of one class"),
    case(TfidfVectorizer()),
    case(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, norm="l1", dtype=np.float32)),
    case(TfidfVectorizer(analyzer=list, use_idf=False), terms),
    case(HashingVectorizer(n_features=8), refused="MurmurHash3"),
]
