"""Users' files: reviews in, results out, and results in again.

>>> table = read_table("examples/reviews.csv")
>>> table.columns, table.text_column()
(['id', 'product', 'date', 'review'], 'review')
"""

from .atomic import whole_file
from .formats import prepare_output, read_table, read_texts, write_results
from .results import read_results
from .table import Table

__all__ = [
    "Table",
    "prepare_output",
    "read_results",
    "read_table",
    "read_texts",
    "whole_file",
    "write_results",
]
