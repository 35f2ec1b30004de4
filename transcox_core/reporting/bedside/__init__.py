"""One patient's outlook in words and pictures."""
