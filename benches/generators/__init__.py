"""Seeded synthetic inputs. A twin is a file with the size and skew of a public dataset."""
