"""Excel and OpenDocument workbooks.

The calamine library reads the cells, in reader.py. It allocates a sheet's whole rectangle and a
copy of each cell's text, so a tiny file can ask it for gigabytes. Each format therefore has a quick
survey that sizes the sheets first, and finds what calamine does not report.
"""
