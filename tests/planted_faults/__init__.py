"""Plants faults in exported files, and counts how many of them the default check catches."""
