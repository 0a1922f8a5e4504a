"""Tables of separated values: CSV and its relatives."""
