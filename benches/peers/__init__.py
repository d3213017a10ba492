"""The same jobs done with other libraries, which raisweep is timed against."""
