"""Metrics, resampling and cohort comparison."""
