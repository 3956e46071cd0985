#!/usr/bin/env bash
# Builds the customers, gates them on the baseline, and only then builds their segments.
set -euo pipefail
cd "$(dirname "$0")"

dbt run --select customers

# The first run stores the baseline. Commit it.
[ -f baseline.json ] || auditor check shop.duckdb --table customers --json baseline.json

auditor check shop.duckdb --table customers --baseline baseline.json --rules strict

SEGMENT_SQL=$(auditor sql baseline.json --dialect duckdb)
export SEGMENT_SQL
dbt build --select customer_segments
