"""Trans-Cox: survival models for a small cohort that borrow from a large one."""
