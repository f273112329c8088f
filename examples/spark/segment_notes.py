"""Segment notes on a Spark cluster.

spark-submit segment_notes.py parquet notes.parquet spans.parquet --column text
spark-submit segment_notes.py folder /mnt/notes /mnt/annotated
"""

import argparse
import sys

from pyspark.sql import SparkSession

from cassis_segmenter.spark import segment

parser = argparse.ArgumentParser(description="Segment notes on a Spark cluster.")
parser.add_argument("kind", choices=["parquet", "folder"])
parser.add_argument("source")
parser.add_argument("output")
parser.add_argument("--column", default="text", help="the text column of the Parquet files")
arguments = parser.parse_args()

spark = SparkSession.builder.appName("cassis-segment").getOrCreate()
if arguments.kind == "parquet":
    spans = segment(spark.read.parquet(arguments.source), column=arguments.column)
    spans.drop(arguments.column).write.parquet(arguments.output)
    rows = spark.read.parquet(arguments.output)
    failures = rows.where("error is not null").select("error")
else:
    rows = segment(arguments.source, arguments.output)
    failures = rows.where("status = 'failed'").select("file", "cause")

failed = failures.count()
print(f"{rows.count()} documents, {failed} failed")
if failed:
    failures.show(truncate=False)
spark.stop()
sys.exit(1 if failed else 0)
