"""Whole models, built and run in real MXNet, for the corpus tests and the benchmarks."""
