"""Source summaries from what others have published: R and lifelines exports, and journals' tables."""

from transcox_core.models.published.assemble import summary_from_tables

__all__ = ["summary_from_tables"]
