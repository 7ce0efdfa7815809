"""Commands for graphshift's maintainers. They are not installed."""
