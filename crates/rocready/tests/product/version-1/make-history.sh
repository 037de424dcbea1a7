#!/usr/bin/env bash
# A repository whose branch `fork` adds a skipped test to `upstream`.
set -euo pipefail
export GIT_AUTHOR_DATE=2026-01-15T12:00:00Z GIT_COMMITTER_DATE=2026-01-15T12:00:00Z
cp -r project history
cd history
git init -q -b upstream
git add app.py kernel.cu
git commit -qm 'Start'
git checkout -qb fork
git add tests
git commit -qm 'Add a test'
