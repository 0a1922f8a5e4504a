"""From bytes to cells: a file or a folder for each format. Nothing here opens a source."""
