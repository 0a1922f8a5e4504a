"""From whatever a user gives as data to a `Dataset`, and on to the numbers that SVMs see.

Start at `loading`. It gets bytes or a frame from `sources`, cells from `formats`, and their meaning
from `infer`. `groups`, `weights` and `times` then apply the options that give a value for each row.
`preprocessing` comes later, once for each set of training rows.
"""
