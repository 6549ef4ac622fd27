"""Checks the scripts of the event_logs example against the example alone. `.ci/spark` runs it.

All the jobs share one Spark session, since starting one takes longer than they do.
"""

import json
import subprocess
import sys
from pathlib import Path
from unittest import TestCase

import duck
import duckdb
import spark
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

BINARY = "./event_logs"


def run(*command, text=""):
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout


def totals(summary):
    return {arm: buckets["v2"]["totals"] for arm, buckets in json.loads(summary).items()}


def grand_totals(summary):
    """The rows, clicks and views of each arm. A stored whole number is its place, then itself."""

    def numbers(rows, sums):
        return [rows, *(int(text.partition(":")[2] or 0) for text in sums)]

    return {
        arm: [sum(column) for column in zip(*(numbers(rows, sums) for _, rows, sums in buckets))]
        for arm, buckets in totals(summary).items()
    }


Path("log.csv").write_text(run(BINARY, "simulate", "--rows", "200000"))
duckdb.sql("""
    COPY (SELECT *, row_number() OVER () % 7 AS day FROM 'log.csv')
    TO 'log' (FORMAT parquet, PARTITION_BY day)
""")
expected = run(BINARY, "summarise", "log.csv")

by_duckdb = run(sys.executable, duck.__file__, "log/*/*.parquet")
loaded = run(BINARY, "load", "--salt", "md5", text=by_duckdb)
assert grand_totals(loaded) == grand_totals(expected)
assert [len(buckets) > 2500 for buckets in totals(loaded).values()] == [True, True]
print("DuckDB: the same rows, clicks and views, in buckets of its own.")

session = SparkSession.builder.getOrCreate()
log = session.read.parquet("log")
for parts in [log.coalesce(2), log.repartition(9)]:
    spark.by_binary(parts, BINARY, "reshuffle", Path("summary.json"))
    assert Path("summary.json").read_text() == expected
    print(f"Spark with the binary, {parts.rdd.getNumPartitions()} partitions: the same bytes.")
assert all(any(Path(worker).iterdir()) for worker in ["worker1", "worker2"])


def check_sql(partitions):
    loaded = run(BINARY, "load", "--salt", "reshuffle", "totals.csv")
    assert totals(loaded) == totals(expected)
    assert run(BINARY, "report", text=loaded) == run(BINARY, "report", text=expected)
    print(f"Spark SQL, {partitions} partitions: the same totals and report.")


spark.by_sql(log.repartition(9), "reshuffle", Path("totals.csv"))
check_sql(9)

with_null = "SELECT nullif(1, 1) AS user_id, 'control' AS arm, 1 AS clicks, 2 AS views"
with TestCase().assertRaisesRegex(PySparkException, "a row has no user_id"):
    spark.by_sql(session.sql(with_null), "reshuffle", Path("totals.csv"))
duckdb.sql(with_null).write_parquet("null.parquet")
sys.argv[1:] = ["null.parquet"]
with TestCase().assertRaisesRegex(duckdb.Error, "a row has no user_id"):
    duck.main()
print("Both queries refuse a row with no user.")

# The command line comes last, because it stops the session.
partitions = log.rdd.getNumPartitions()
Path("totals.csv").unlink()
sys.argv[1:] = ["log", "totals.csv"]
spark.main()
check_sql(partitions)
