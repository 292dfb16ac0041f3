"""Metrics, intervals, the report and its figures."""
