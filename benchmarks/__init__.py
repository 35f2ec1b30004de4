"""Commands that remake the measured figures in the docs."""
