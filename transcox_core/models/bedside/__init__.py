"""What a fitted Trans-Cox model says about patients. None of it needs the cohort's rows."""
