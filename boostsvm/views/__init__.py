"""Maps of the features that a member applies before its kernel, and partitions of the rows."""
