"""Every form holds the alignment ROWS, so that is the expected value throughout."""

import gzip

import dendropy
import pytest
from Bio import AlignIO
from Bio.Align import MultipleSeqAlignment
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from phylohpc import limits
from phylohpc.alignment import DNA, PROTEIN
from phylohpc.errors import InputError
from phylohpc.formats.alignments import fasta_text, read_alignment

ROWS = {"Ficus-1": "ACGTACGTAC-T", "Morus_alba": "ACGTRCGTACGT", "Rosa": "ACCTAC?TACGN"}
FASTA = ">Ficus-1\nACGTACGTAC-T\n>Morus_alba\nACGTRCGTACGT\n>Rosa\nACCTAC?TACGN\n"
NEXUS = "#NEXUS\nbegin data;\ndimensions ntax=3 nchar=12;\nformat {};\nmatrix\n{}\n;\nend;\n"
FORMS = {
    "fasta": FASTA,
    "fasta, untidy": "\n; mine\n> Rosa a rose\naccuac\n\n?uacgn \n>Ficus-1\tfig\nACGT ACGT AC-T\n"
    ">Morus_alba\nACGTRCGTACGT",
    "phylip, relaxed": "3 12\nFicus-1 ACGTACGTAC-T\nMorus_alba ACGTRCGTACGT\nRosa\tACCTAC?TACGN\n",
    "phylip, strict": " 3 12\nFicus-1   ACGTACGTAC-T\nMorus albaACGTRCGTACGT\n"
    "Rosa      ACCTAC?TACGN",
    "phylip, interleaved": "3 12 I\nFicus-1 ACG TAC\nMorus_alba ACG TRC\nRosa ACC TAC\n\n"
    "GTA C-T\nGTA CGT\n?TA CGN\n",
    "phylip, names in every block": "3 12\nFicus-1 ACGTAC\nMorus_alba ACGTRC\nRosa ACCTAC\n\n"
    "Ficus-1 GTAC-T\nMorus_alba GTACGT\nRosa ?TACGN\n",
    "phylip, sequential": "3 12\nFicus-1 ACGTAC\nGTAC-T\nMorus_alba ACGTRC\nGTACGT\n"
    "Rosa ACCTAC\n?TACGN\n",
    "phylip, PAML": "3 12\n\nFicus-1\nACG TAC GTA C-T\nMorus_alba\nACG TRC GTA CGT\n"
    "Rosa\nACC TAC ?TA CGN\n",
    "phylip, dots and a remark": "3 12\nFicus-1 ACGTACGTAC-T\nMorus_alba ....R.....G.\n"
    "Rosa ..C...?...GN\n\nPart of a gene.\n",
    "nexus": NEXUS.format(
        "datatype=dna interleave=no",
        "Ficus-1 ACGTAC\nGTAC-T\n'Morus alba' ACGT{AG}CGTACGT [it's; [nested]]\nRosa ACCTAC?TACGN",
    ),
    "nexus, interleaved": NEXUS.format(
        "DataType = RNA gap=~ missing=0 matchchar=. interleave",
        "Ficus-1 ACGUAC\nMorus_alba ....R.\nRosa ..C...\n\n"
        "Ficus-1 GUAC~U\nRosa 0...GN\nMorus_alba ....G.",
    ).replace("#NEXUS", "#nexus"),
    "clustal": "CLUSTAL W (1.83) multiple sequence alignment\n\n\nFicus-1      ACGTAC 6\n"
    "Morus_alba   ACGTRC 6\nRosa         ACCTAC 6\n             ** *\n\n"
    "Ficus-1      GTAC-T 11\nMorus_alba   GTACGT 12\nRosa         ?TACGN 12\n",
}
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "my genés.v2.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_alignment(path)

    return read


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_alignment(read, form, saved):
    alignment = read(SAVED_AS[saved](FORMS[form]))
    assert fasta_text(alignment) == FASTA
    assert alignment.alphabet is DNA


@pytest.mark.parametrize(
    "form", ["phylip", "phylip-relaxed", "phylip-sequential", "clustal", "nexus"]
)
def test_reads_what_biopython_writes(tmp_path, form):
    rows = {name: row.replace("?", "N") * 20 for name, row in ROWS.items()}
    records = [
        SeqRecord(Seq(row), name, annotations={"molecule_type": "DNA"})
        for name, row in rows.items()
    ]
    AlignIO.write(MultipleSeqAlignment(records), tmp_path / "a", form)
    assert read_alignment(tmp_path / "a").sequences() == rows


def test_reads_what_dendropy_writes(read):
    rows = {"it's (a) [b];": "ACGT", "x-1": "ACGA", "001": "AC-A"}
    text = dendropy.DnaCharacterMatrix.from_dict(rows).as_string("nexus")
    assert read(text).sequences() == {"it's_(a)_[b];": "ACGT", "x-1": "ACGA", "001": "AC-A"}


def test_a_nexus_exclusion_is_reported_as_not_applied(read, caplog):
    assert read(FORMS["nexus"] + "begin assumptions; exset * bad = 1-3; end;").site_count == 12
    assert "EXSET command is not applied" in caplog.text


def test_protein_is_detected_and_keeps_its_u(read):
    alignment = read(">a\nMKLUE*\n>b\nMKIFE-\n>c\nMKLFQX\n")
    assert alignment.alphabet is PROTEIN
    assert alignment.sequences()["a"] == "MKLUE*"


def test_dna_rich_in_ambiguity_codes_is_dna(read):
    assert read(">a\nRYKMSW\n>b\nRYKMSA\n>c\nBDHVNA\n").alphabet is DNA


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FASTA + ">Rosa\nACGTACGTACGT\n", "sequence 4: duplicate name 'Rosa'.*sequence 3"),
        (">Rosa a\nAC\n>Rosa b\nAC\n>c\nAC\n", "duplicate name 'Rosa'.*ends at the first space"),
        (FORMS["phylip, relaxed"].replace("Ficus-1", "Rosa"), "duplicate name 'Rosa'"),
        (FORMS["nexus"].replace("Ficus-1", "Rosa"), "duplicate name 'Rosa'"),
        (FORMS["clustal"].replace("Ficus-1", "Rosa   "), "duplicate name 'Rosa'"),
        (FORMS["nexus, interleaved"].replace("Morus_alba", "Rosa"), "'Rosa' has 24 sites"),
        (FASTA.replace("AC-T", "AC"), "'Ficus-1' has 10 sites, where others have 12"),
        (FORMS["phylip, relaxed"].replace("AC-T", "AC"), "'Ficus-1' has 10 sites"),
        (FORMS["nexus"].replace("AC-T", "AC"), "'Ficus-1' has 10 sites"),
        (FORMS["phylip, relaxed"].replace("3 12", "4 12"), "promises 4 taxa"),
        (FORMS["phylip, relaxed"] + "Ulmus ACGTACGTACGT\n", "promises 3 taxa"),
        (FORMS["nexus"].replace("ntax=3", "ntax=4"), "NTAX is 4, but there are 3"),
        (FORMS["clustal"][:45], "holds no sequence"),
        (FORMS["clustal"][:-30], "block 2 does not have"),
        (FORMS["nexus"][:120], "cut off"),
        (FASTA.replace("TRC", "TJC"), "'Morus_alba' has the illegal character 'J' at position 5"),
        (FASTA.replace("TRC", "TßC"), "illegal character 'ß' at position 5"),
        (FASTA.replace("TRC", "T.C"), "illegal character '.' at position 5"),
        (">a\nACGT\n>b\nACGT\n", r"too few taxa \(2\)"),
        (f">a\n{'ACGT' * 6}\n>b\n{'MKLE' * 6}\n>c\n{'ACGT' * 6}", "'a' is DNA, and 'b' is protein"),
        (FASTA.replace(">Rosa", ">"), "sequence 3: a taxon has no name"),
        (FASTA.replace("Rosa", "Rosé").encode("latin-1"), "Save the file as UTF-8"),
        (FASTA.encode("utf-16"), "UTF-16"),
        (gzip.compress(FASTA.encode(), mtime=0)[:-9], "damaged or cut off"),
        ("<html>Not found</html>", "it starts with '<html>"),
        ("", "it is empty"),
    ],
)
def test_refusal_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"genés.v2.dat.*{message}"):
        read(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="absent: cannot be read"):
        read_alignment(tmp_path / "absent")


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FILE_BYTES", 50), ("MAX_SITES", 11), ("MAX_TAXA", 2)]
)
def test_limits_apply_after_decompression(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"past the limit of {value}"):
        read(gzip.compress(FASTA.encode(), mtime=0))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("single/RDPII_218.phy", (218, 4182)),
        ("expected/tree_puzzle/EF.phy", (22, 915)),
        ("expected/tree_puzzle/atp6.a", (7, 226)),
        ("expected/tree_puzzle/globin.a", (7, 128)),
        ("expected/tree_puzzle/marswolf.n", (8, 116)),
    ],
)
def test_published_phylip_files_match_their_headers(shared_data, name, shape):
    assert read_alignment(shared_data / name).characters.shape == shape
