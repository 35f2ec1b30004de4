"""Fitters behind one interface, and the source summary."""
