"""The MXNet cases: a module for each family, with a list `CASES`."""
