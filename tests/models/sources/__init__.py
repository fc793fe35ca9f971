"""Where models come from. These modules run in MXNet's interpreter.

Each has `write(model, files)`, which writes the symbol, and the params too if the model has real
ones. It returns the weights that must not be seeded, such as anchors, by name.
"""
