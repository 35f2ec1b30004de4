"""From files to tables to cohorts."""
