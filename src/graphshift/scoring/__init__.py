"""Metrics, and statistics over them."""
