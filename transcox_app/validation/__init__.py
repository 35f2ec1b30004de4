"""The sections of the Validation page."""
