"""One module for each sub-command.

Its `add_parser(commands)` adds a parser whose default `run` takes the parsed arguments. Every module is
imported for every command, so PyTorch and other slow imports belong inside `run`.
"""
