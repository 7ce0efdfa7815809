"""Chains of small operations, each as one compiled loop, for training on one CPU thread.

Each kernel's method `plain` is its definition in torch's operations, and the loops are tested equal to it.
"""
