"""Self-contained HTML documents: the printout for a consultation, and the report of an analysis."""
