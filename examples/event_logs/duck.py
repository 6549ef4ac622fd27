"""Totals a Parquet log with the columns user_id, arm, clicks and views in DuckDB.

It prints CSV for `event_logs load`.
"""

import argparse
import csv
import sys
from pathlib import Path

import duckdb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="a Parquet file, or a pattern such as 'log/*.parquet'")
    parser.add_argument("--salt", default="reshuffle")
    args = parser.parse_args()

    # The progress bar would go to standard output, among the totals.
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.read_parquet(args.log).create_view("log")
    query = Path(__file__).with_name("duckdb.sql").read_text(encoding="utf-8")
    totals = duckdb.execute(query, {"salt": args.salt})
    header = [column[0] for column in totals.description]
    csv.writer(sys.stdout).writerows([header, *totals.fetchall()])


if __name__ == "__main__":
    main()
