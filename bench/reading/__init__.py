"""From a user's files and Python objects to evenly sampled series.

    files -> Table -> roles, shapes -> Group -> order, joining, resampling -> Timeline -> stretches, epochs -> Recording

`series` reads files, `objects` reads what a user holds in Python, and `pair_list` reads a list of labelled files.
"""
