"""Sizes past which an input is refused. Each lies well above real use."""

FILE_BYTES = 4 << 30  # packed or unpacked
WORKBOOK_BYTES = 1 << 30  # unpacked; a sheet is XML, which is far slower to read than text
# Tables pack about 5 to 1 and SDF 20 to 1. Past `ANY_RATIO_BYTES`, a file may unpack to this many times its size.
PACKING_RATIO = 200
ANY_RATIO_BYTES = 128 << 20
LINE_CHARACTERS = 1 << 20
SMILES_CHARACTERS = 20_000
ATOMS = 2_000
NODES = 1_000_000
EDGES = 20_000_000
CATEGORIES = 10_000  # of a node or edge feature, which networks see one-hot
CLASSES = 1_000
