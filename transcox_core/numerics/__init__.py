"""Arrays only: risk-set sums, likelihoods and the solver."""
