import csv
import gzip

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import AllChem, rdFingerprintGenerator
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from graphshift.datasets.building.ogb_scoring import import_ogb
from graphshift.inputs.molecules import molecule_graph
from graphshift.inputs.ogb_features import ATOM_CATEGORIES, BOND_CATEGORIES
from graphshift.inputs.opening import Rejected, open_input
from graphshift.inputs.structures import structure_of
from tests.user_files import molecules

VARIED = ["C", "[O-2]", "[Na+].[Cl-]", "[Fe+7]", "[CH3]", "*CC", "[2H]C#N", "C/C=C\\C", "C/C=C/C", "N[C@@H](C)C(=O)O"]
VARIED += ["N[C@H](C)C(=O)O", "FS(F)(F)(F)(F)F", "Cl[Pt@SP1](Cl)(N)N", "N->[Cu]", "c1cc[nH]c1", "CCO |$a;b;c$|"]


def assert_equal_to_ogb(smiles):
    import_ogb()
    from ogb.utils import smiles2graph

    ours, theirs = molecule_graph(smiles), smiles2graph(smiles)
    assert np.array_equal(ours.x, theirs["node_feat"])
    assert np.array_equal(ours.edge_index, theirs["edge_index"])
    assert np.array_equal(ours.edge_attr, theirs["edge_feat"])
    assert (ours.x < ATOM_CATEGORIES).all()
    assert (ours.edge_attr < BOND_CATEGORIES).all()


@pytest.mark.parametrize("smiles", VARIED)
def test_features_equal_those_of_ogb(smiles):
    assert_equal_to_ogb(smiles)


def test_features_equal_those_of_ogb_on_real_molecules(mirror):
    with (mirror / "hiv" / "HIV.csv").open() as file:
        sample = [row["smiles"] for row in csv.DictReader(file)][::100]
    for smiles in sample:
        assert_equal_to_ogb(smiles)


def test_the_fingerprint_counts_and_does_not_wrap_around():
    smiles = "C" * 300 + "O"
    sparse = rdFingerprintGenerator.GetMorganGenerator(radius=2).GetSparseCountFingerprint(Chem.MolFromSmiles(smiles))
    expected = np.zeros(2048, int)
    for key, count in sparse.GetNonzeroElements().items():
        expected[key % 2048] += count
    fingerprint = molecule_graph(smiles).notes["fingerprint"]
    assert expected.max() > 255
    assert fingerprint.dtype == np.uint8
    assert np.array_equal(fingerprint, expected.clip(max=255))


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("C1CC", "unclosed ring"),
        (" ", "empty"),
        ("CC O", "holds a space"),
        ("aspirin", "not a SMILES"),
        ("c1cccc1", "kekulize"),
        ("CN(C)(C)C", "valence"),
        ("C" * 2001, "2,000 atoms"),
        ("C" * 20_001, "20,000 characters"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_smiles_is_rejected_with_its_reason_and_in_silence(smiles, reason, capfd):
    with pytest.raises(Rejected, match=reason):
        molecule_graph(smiles)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("form", "parent"),
    [
        ("Cl.NCCc1ccccc1", "NCCc1ccccc1"),
        ("[H+].[Cl-].c1ccccc1CCN", "NCCc1ccccc1"),
        ("[NH3+]CCc1ccccc1.[O-]C(=O)/C=C\\C(=O)O", "NCCc1ccccc1"),
        ("CN.Cc1ccc(cc1)S(=O)(=O)O", "CN"),
        ("[Ca+2].CC(=O)[O-].CC(=O)[O-].O", "CC(=O)O"),
        ("C[C@H](N)C(=O)[O-].[Na+]", "N[C@@H](C)C(=O)O"),
        ("[CH3:1][OH:2]", "CO"),
        ("[Cl-].[Na+]", "[Na+].[Cl-]"),
    ],
)
def test_a_salt_has_the_parent_of_its_free_form(form, parent):
    assert structure_of(form).parent == structure_of(parent).parent == Chem.CanonSmiles(parent)


def test_scaffolds_equal_those_of_rdkits_own_function():
    for smiles in [*molecules(21), "CCO", "CC1CCC(=O)CC1"]:
        assert structure_of(smiles).scaffold == MurckoScaffoldSmiles(smiles)


def sdf_text(smiles, forced_v3000=False):
    records = []
    for number, each in enumerate(smiles):
        molecule = Chem.AddHs(Chem.MolFromSmiles(each))
        AllChem.Compute2DCoords(molecule)
        molecule.SetProp("_Name", f"m{number}" if number else "")
        molecule.SetProp("IC50", f">{number}")
        if number:
            molecule.SetProp("note", "two\nlines")
        records.append(Chem.SDWriter.GetText(molecule, force_v3000=forced_v3000))
    return "".join(records)


@pytest.mark.parametrize("form", ["plain", "V3000", "CRLF", "gzip", "no last mark", "spaced"])
def test_an_sdf_file_is_a_table_of_its_properties(tmp_path, form):
    smiles = [Chem.CanonSmiles(each) for each in ("N[C@@H](C)C(=O)O", "C/C=C/C", "[Na+].[Cl-]")]
    text = sdf_text(smiles, form == "V3000")
    changed = {"CRLF": text.replace("\n", "\r\n"), "no last mark": text[:-5], "spaced": text.replace("$\n", "$\n\n")}
    content = changed.get(form, text).encode()
    (path := tmp_path / "molecules").write_bytes(gzip.compress(content) if form == "gzip" else content)
    data = open_input(path)
    assert data.header == ["name", "smiles", "IC50", "note"]
    assert [row.cells for row in data.rows()] == [
        ["", smiles[0], ">0", ""],
        ["m1", smiles[1], ">1", "two\nlines"],
        ["m2", smiles[2], ">2", "two\nlines"],
    ]
    assert [len(data.graph(row).x) for row in data.rows()] == [6, 4, 2]


def test_a_bad_record_keeps_its_place_and_properties(tmp_path, capfd):
    wrong_valence = sdf_text(["C"]).replace(" C ", " F ")
    (path := tmp_path / "a.sdf").write_text(wrong_valence + "junk\n$$$$\n" + sdf_text(["CCO"]))
    data = open_input(path)
    first, second, third = data.rows()
    assert (first.cells[2], third.line, third.cells[1]) == (">0", 3, "CCO")
    for row, reason in ((first, "valence"), (second, "cannot parse")):
        with pytest.raises(Rejected, match=reason):
            data.graph(row)
    assert capfd.readouterr().err == ""
