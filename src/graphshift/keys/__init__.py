"""The hashes in the paths of data and runs. They move with an edit that can change a result, not with an upgrade."""
