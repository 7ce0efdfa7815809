"""The shape of params.yaml, and the studies that ship with graphshift."""
