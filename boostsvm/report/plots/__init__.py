"""The figures of a study, with a file for each kind."""
