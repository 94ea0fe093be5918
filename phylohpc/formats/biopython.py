"""Biopython's objects as files for the readers, and our text as Biopython's objects."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

from Bio import AlignIO, SeqIO
from Bio.Align import Alignment, MultipleSeqAlignment
from Bio.Phylo import NewickIO
from Bio.Phylo.BaseTree import Tree
from Bio.SeqRecord import SeqRecord

from phylohpc.errors import InputError
from phylohpc.formats.names import taxon_name


def _fasta(sequences: Any) -> str:
    if isinstance(sequences, Alignment):
        names = [getattr(sequence, "id", None) for sequence in sequences.sequences]
        rows = [(name, sequences[index]) for index, name in enumerate(names)]
    else:
        records = list(sequences) if isinstance(sequences, Iterable) else [sequences]
        if not all(isinstance(record, SeqRecord) for record in records):
            raise InputError("A mapping gives each gene's name its alignment, or its SeqRecords.")
        rows = [(record.id, record.seq) for record in records]
    return "".join(f">{taxon_name(name or '', 'The sequences')}\n{row}\n" for name, row in rows)


def _written(write: Any, items: list[Any], *form: str, **options: str) -> str:
    text = io.StringIO()
    write(items, text, *form, **options)
    return text.getvalue()


def as_files(value: object) -> dict[str, str] | None:
    """The files, by name, that hold Biopython's objects; None for any other value."""
    if isinstance(value, Alignment | MultipleSeqAlignment):
        return {"alignment.fasta": _fasta(value)}
    if isinstance(value, Mapping):
        if unsafe := [gene for gene in value if "/" in gene or gene.startswith(".") or not gene]:
            raise InputError(f"The gene name {unsafe[0]!r} cannot name a file. Choose another.")
        return {f"{gene}.fasta": _fasta(sequences) for gene, sequences in value.items()}
    items: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if items and all(isinstance(item, Tree) for item in items):
        return {"trees.nwk": _written(NewickIO.write, items, format_branch_length="%.17g")}
    if not items or not all(isinstance(item, SeqRecord) for item in items):
        return None
    if any(record.features for record in items):
        return {"genomes.gb": _written(SeqIO.write, items, "genbank")}
    return {"sequences.fasta": _fasta(items)}


def phylo_tree(newick: str) -> Tree:
    """Supports become each clade's `confidence`."""
    tree: Tree = next(NewickIO.parse(io.StringIO(newick)))
    return tree


def multiple_alignment(fasta: str | bytes) -> MultipleSeqAlignment:
    alignment: MultipleSeqAlignment = AlignIO.read(io.StringIO(str(fasta)), "fasta")
    return alignment
