"""Usage: same_rows.py KEY ORIGINAL COPY...  Fails unless the copies hold the original's rows."""
import sys

import pyarrow as pa  # type: ignore[import]
import pyarrow.parquet as pq  # type: ignore[import]


def read_sorted(paths: list[str], key: list[str]) -> pa.Table:
    table = pa.concat_tables(pq.ParquetFile(path).read() for path in paths)
    return table.sort_by([(name, "ascending") for name in key])


if __name__ == "__main__":
    names = sys.argv[1].split(", ")
    original, copy = read_sorted(sys.argv[2:3], names), read_sorted(sys.argv[3:], names)
    if not copy.equals(original):
        sys.exit(f"the rows differ from those of {sys.argv[2]}")
