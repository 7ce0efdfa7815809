"""The plan as data, and what its jobs leave: records, markers and manifests. It never imports torch."""
