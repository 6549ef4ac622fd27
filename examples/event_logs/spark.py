"""Summarises a Parquet log with the columns user_id, arm, clicks and views on Spark.

With --binary, the event_logs example runs on the executors, and OUT is its summary.
Without, Spark runs spark.sql, and OUT is CSV for `event_logs load`.
"""

import argparse
import csv
import math
import shlex
import subprocess
from itertools import chain
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, functions

COLUMNS = ["user_id", "arm", "clicks", "views"]


def by_binary(log: DataFrame, binary: str, salt: str, out: Path) -> None:
    """Pipes each partition through the binary, which must be at that path on every machine."""
    lines = log.select(functions.to_csv(functions.struct(*COLUMNS), {"escape": '"'}))
    header = ",".join(COLUMNS)
    parts = lines.rdd.mapPartitions(lambda rows: chain([header], (row[0] for row in rows)))
    # Without checkCode, a partition that the binary refused would be left out in silence.
    summaries = parts.pipe(shlex.join([binary, "summarise", f"--salt={salt}"]), checkCode=True)
    # Merging in two rounds keeps any one machine from receiving every summary.
    groups = max(1, math.isqrt(summaries.getNumPartitions()))
    keyed = summaries.mapPartitionsWithIndex(lambda i, texts: ((i, text) for text in texts))
    grouped = keyed.partitionBy(groups, lambda i: i).values()
    merged = grouped.pipe(shlex.join([binary, "merge"]), checkCode=True).collect()
    text = "\n".join(merged).encode()
    out.write_bytes(
        subprocess.run([binary, "merge"], input=text, stdout=subprocess.PIPE, check=True).stdout
    )


def by_sql(log: DataFrame, salt: str, out: Path) -> None:
    """Lets Spark total the buckets, so that the cluster needs no Rust."""
    log.createOrReplaceTempView("log")
    query = Path(__file__).with_name("spark.sql").read_text(encoding="utf-8")
    totals = log.sparkSession.sql(query, args={"salt": salt})
    rows = totals.collect()
    with out.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([totals.columns, *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="a Parquet file, or a folder of them")
    parser.add_argument("out", type=Path, help="the file to write")
    parser.add_argument("--binary", help="the path of event_logs on the driver and the executors")
    parser.add_argument("--salt", default="reshuffle")
    args = parser.parse_args()

    with SparkSession.builder.appName("event_logs").getOrCreate() as spark:
        log = spark.read.parquet(args.log)
        if args.binary:
            by_binary(log, args.binary, args.salt, args.out)
        else:
            by_sql(log, args.salt, args.out)


if __name__ == "__main__":
    main()
