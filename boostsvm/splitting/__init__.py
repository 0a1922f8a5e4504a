"""Which rows may be tested against which."""
