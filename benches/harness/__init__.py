"""What the benchmarks share: flags, cached inputs, measured processes, digests and tables."""
