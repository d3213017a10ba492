"""Checks that the predictions, the verdicts and the lists are right."""
