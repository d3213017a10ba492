#!/usr/bin/env bash
# Fails if a program or library needs a later glibc than 2.17, which older clusters have.
#   .ci/glibc.sh FILE
set -euo pipefail

newest=$(objdump --dynamic-syms "$1" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
echo "$(basename "$1") needs glibc $newest"
printf '%s\n' "$newest" 2.17 | sort -V --check=quiet
