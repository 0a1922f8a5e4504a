"""The table of options, with their kinds and checks. Nothing here loads NumPy."""
