"""Operator cases as data, and the rig that records and replays them."""
