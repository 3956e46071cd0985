"""Times reading and typing a CSV file against pandas.read_csv: python -m benchmarks.reading FILE"""

import argparse
import time

import pandas as pd

from auditor.table import read_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    times = {pd.read_csv: [], read_table: []}
    for _ in range(arguments.repeats):
        for read, runs in times.items():
            wall, cpu = time.perf_counter(), time.process_time()
            read(arguments.file)
            runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    for read, runs in times.items():
        print("{}: {:.2f} s, {:.2f} s of CPU".format(read.__name__, *min(runs)))
    print(f"ratio: {min(times[read_table])[0] / min(times[pd.read_csv])[0]:.1f} (target 3)")


if __name__ == "__main__":
    main()
