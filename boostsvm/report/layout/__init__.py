"""A table, and how it is written as text, Markdown, HTML or LaTeX."""
