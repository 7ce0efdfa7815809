"""The sizes of OGB's feature vocabularies. They are written out so that a new ogb cannot change a model's shape."""

from typing import Any

ATOM_CATEGORIES = (119, 5, 12, 12, 10, 6, 6, 2, 2)
BOND_CATEGORIES = (5, 6, 2)
ATOMS_AND_BONDS: dict[str, Any] = {"node_categories": ATOM_CATEGORIES, "edge_categories": BOND_CATEGORIES}
