"""A molecule as a picture."""

from collections.abc import Mapping
from typing import Any

from rdkit import Chem
from rdkit.Chem import rdDepictor

from graphshift.inputs.molecules import parse_smiles

Colour = tuple[float, float, float]


def depiction(molecule: str | Chem.Mol, colours: Mapping[int, Colour] | None = None, width: int = 320) -> bytes:
    """SVG. With `colours` for its atoms, the letters are black, so that those are the only colours."""
    from rdkit.Chem.Draw import rdMolDraw2D

    drawn = parse_smiles(molecule, any_valence=True) if isinstance(molecule, str) else Chem.Mol(molecule)
    rdDepictor.Compute2DCoords(drawn)
    drawer = rdMolDraw2D.MolDraw2DSVG(width, width * 7 // 10)
    options: Any = drawer.drawOptions()
    if colours:
        options.useBWAtomPalette()
        options.atomHighlightsAreCircles, options.highlightRadius = True, 0.45
    drawer.DrawMolecule(drawn, highlightAtoms=list(colours or ()), highlightAtomColors=colours, highlightBonds=[])
    drawer.FinishDrawing()
    return drawer.GetDrawingText().encode()
