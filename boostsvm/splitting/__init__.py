"""Which rows may be tested against which. `splitter` decides, and the other files serve it."""
