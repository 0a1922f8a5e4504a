"""From cells to a Dataset. Every guess about what a table means is made here, in this order.

1. `sheet` finds the rows of data, with `comments`, `header` and `orange`.
2. `raw_table` and `columns` read the cells, with `number_format`, `units`, `dates`, `durations` and
   `stray_text`. `totals` removes a row of sums.
3. `roles` gives each column its role. `column_options` finds those that the user names. The label
   is the matter of `label`, `label_question` and `label_copies`, and IDs are that of `identifiers`,
   `id_doubts`, `subject_column` and `subjects`. `names` knows what a header's words suggest.
4. `table` builds the Dataset, with `target`, `missing_codes` and `date_features`.
5. `time_columns` finds the rows' order in time, with `time_guess` and `likeness`. Dates are read
   by `date_columns` and `calendar_days`.

For rows to predict, `new_rows` and `column_matching` take the place of steps 3 to 5, and `drift`
compares them with the training rows. `giveaways` looks at a finished Dataset.
"""
