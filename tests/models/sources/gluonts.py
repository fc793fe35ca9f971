"""GluonTS's forecasters, in the forms that predict without drawing samples."""

from gluonts.mx.distribution import StudentTOutput
from gluonts.mx.model.n_beats._network import NBEATSPredictionNetwork
from gluonts.mx.model.simple_feedforward._network import SimpleFeedForwardDistributionNetwork

from models.gluon import write_block


def write(model, files):
    options = {"prediction_length": 24, "context_length": model.inputs["past"].shape[1]}
    options |= model.options
    if model.name == "n_beats":
        return write_block(NBEATSPredictionNetwork(**options), model, files)
    block = SimpleFeedForwardDistributionNetwork(**options, distr_output=StudentTOutput())

    def distribution(past):
        arguments, _always_zero, scale = block(past)
        return arguments, scale

    return write_block(block, model, files, distribution)
