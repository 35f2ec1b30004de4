"""Cohorts with a known truth, and studies on them."""
