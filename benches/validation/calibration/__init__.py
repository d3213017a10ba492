"""How often the tests and verdicts are right, on generated data where the truth is known."""
