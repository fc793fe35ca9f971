"""Finds the files of the corpus, a folder of published models beside the checkout."""

from support.mxnet_env import ROOT

CORPUS = ROOT.parent / "shared" / "corpus"


def corpus_files(name):
    """A model's symbol file, and its params file or None."""
    (symbol,) = (CORPUS / name).glob("*.json")
    return symbol, next((CORPUS / name).glob("*.params"), None)
