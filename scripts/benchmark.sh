#!/usr/bin/env bash
# Runs every benchmark on a release build, each beside the peers that are installed. See docs/performance.md.
# Usage: scripts/benchmark.sh [OPTIONS_FOR_RULELENS_BENCH]
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --release --package rulelens --package rulelens-bench
built=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
status=0

"$built/rulelens-bench" --binary "$built/rulelens" "$@" || status=1
node tests/benchmarks/dmn.mjs "$built/rulelens" || status=1

if [[ -n ${RULELENS_CORPUS:-} ]]; then
  "$built/rulelens-bench" --binary "$built/rulelens" --models "$RULELENS_CORPUS"/uvl/models/*.uvl || status=1
  node tests/benchmarks/covering.mjs "$built/rulelens" "$RULELENS_CORPUS" || status=1
else
  echo "RULELENS_CORPUS is not set: other people's feature models and parameter models were not timed."
fi
exit $status
