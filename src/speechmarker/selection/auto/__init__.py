"""`auto`, the default ranker."""
