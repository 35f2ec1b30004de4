"""Figures and reports, usable from a notebook."""
