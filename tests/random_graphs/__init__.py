"""Seeded chains of MXNet operators with random attributes, shapes and dtypes."""
