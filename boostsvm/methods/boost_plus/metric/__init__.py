"""The learned metric: a view that finds which columns, and which combinations of them, matter."""
