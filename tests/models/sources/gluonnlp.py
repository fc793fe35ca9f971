"""GluonNLP's models over a made-up vocabulary, with nothing downloaded."""

import gluonnlp

from models.gluon import write_block


def write(model, files):
    options = dict(model.options)
    words = gluonnlp.data.count_tokens(map(str, range(options.pop("words"))))
    vocabulary = gluonnlp.vocab.BERTVocab(words)
    block, _ = gluonnlp.model.get_model(
        model.name, dataset_name=None, vocab=vocabulary, pretrained=False, **options
    )
    if isinstance(block, gluonnlp.model.StandardRNN):
        return write_block(block, model, files, lambda words, *states: block(words, list(states)))
    return write_block(block, model, files)
