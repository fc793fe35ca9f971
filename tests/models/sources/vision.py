"""The classifiers that ship with MXNet."""

from mxnet.gluon.model_zoo import vision

from models.gluon import write_block


def write(model, files):
    return write_block(vision.get_model(model.name), model, files)
