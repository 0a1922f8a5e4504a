"""Cell members: many tiny SVMs, each on a few columns and on all rows, summarised by cell."""
