"""Times DuckDB's bucket query on one thread, on a log that is already in memory.

Usage: event_logs simulate --rows 10000000 > log.csv; python benches/logs_duckdb.py log.csv
"""

import sys
import timeit
from pathlib import Path

import duckdb

query = (Path(__file__).parents[1] / "examples/event_logs/duckdb.sql").read_text(encoding="utf-8")
duckdb.execute("SET threads = 1; SET enable_progress_bar = false")
duckdb.read_csv(sys.argv[1]).create("log")
[(rows,)] = duckdb.execute("SELECT count(*) FROM log").fetchall()


def nanoseconds(query: str) -> float:
    times = timeit.repeat(lambda: duckdb.execute(query, {"salt": "s"}).fetchall(), number=1)
    return float(min(times) * 1e9 / rows)


own_hash = """SELECT arm, hash($salt, user_id) % 4096 AS bucket, count(*), sum(clicks), sum(views)
    FROM log GROUP BY arm, bucket"""
print(f"by md5: {nanoseconds(query):.0f} ns a row")
print(f"by DuckDB's own hash: {nanoseconds(own_hash):.1f} ns a row")
