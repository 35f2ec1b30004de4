"""Sections of the Simulation page."""
