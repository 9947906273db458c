"""Turns results into one HTML page of what reviewers praise and complain about."""

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", metavar="RESULTS", help="a file from `msa-fmf extract`, or - for a pipe")
    parser.add_argument("--output", "-o", required=True, metavar="PAGE", help="the .html file to write")
    parser.add_argument("--by", metavar="COLUMN", help="compare the values of this column, such as products")
    parser.add_argument("--date", metavar="COLUMN", help="show the trend over the dates in this column")
    parser.add_argument(
        "--date-order", choices=("dmy", "mdy", "ymd"), help="how to read 03/04/25, if no date settles it"
    )
    parser.add_argument("--title", help="the page's heading")
    parser.add_argument("--text-column", metavar="COLUMN", help="the column that holds the reviews")


def run(arguments: Namespace) -> None:
    from ..report import write_report
    from ..report.findings import notes

    summary = write_report(
        arguments.results,
        arguments.output,
        by=arguments.by,
        date=arguments.date,
        date_order=arguments.date_order,
        title=arguments.title,
        text_column=arguments.text_column,
    )
    wrote = f"Wrote {arguments.output}. Reviews: {summary.reviews:,}. Mentions: {summary.tally.mentions:,}."
    print(wrote, *notes(summary), sep="\n", file=sys.stderr)
