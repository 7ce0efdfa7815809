"""Which graphs train, validate and test. A split is a side file of graph numbers, not a copy of the graphs."""
