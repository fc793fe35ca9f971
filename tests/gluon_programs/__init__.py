"""Small Gluon blocks, for the attributes that MXNet 2.0 itself writes for each function."""
