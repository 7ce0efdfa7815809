"""What several sources use to fetch and build their graphs."""
