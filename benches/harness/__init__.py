"""What the benchmarks share: cached inputs, measured processes, digests and Markdown tables."""
