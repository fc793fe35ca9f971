"""GluonCV's model zoo, with nothing downloaded."""

from gluoncv.model_zoo import get_model

from models.gluon import write_block


def write(model, files):
    return write_block(get_model(model.name, pretrained=False, **model.options), model, files)
