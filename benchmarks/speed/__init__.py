"""Measures onnxferry beside its peers and its limits, and holds the figures against their targets.

Each section is a function that prints its own figures and yields its rows of the last table.
"""
