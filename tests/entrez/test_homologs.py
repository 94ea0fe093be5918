"""Homologs. Scores are checked by Biopython's aligner, and places by where genes were planted."""

import csv
import gzip
import random
import textwrap
import tracemalloc

import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.Seq import reverse_complement
from entrez.server import record_text
from genomes.synthetic import coding, dna
from support import analyse, cli, result_in, topology, write_fasta

from phylohpc.errors import InputError
from phylohpc.formats import collection
from phylohpc.genomes import homolog_search
from phylohpc.genomes.homolog_scores import best_hits, e_value
from phylohpc.runtime.jobs import run_here

GENE = coding("gene", 120)


def reference(mode):
    matrix = substitution_matrices.Array("ACGTN", 2)
    for a in "ACGTN":
        for b in "ACGTN":
            matrix[a, b] = -2 if "N" in a + b else 2 if a == b else -3
    return PairwiseAligner(
        mode=mode, substitution_matrix=matrix, open_gap_score=-7, extend_gap_score=-2
    )


def mutated(bases, rng, rate):
    changes = ["", "A", "C", "G", "T", "N", "ACGTTGCA"]
    return "".join(rng.choice(changes) if rng.random() < rate else base for base in bases)


def table(result):
    rows = csv.DictReader(result.files["homologs.tsv"].splitlines(), delimiter="\t")
    return {row["record"]: row for row in rows}


@pytest.mark.parametrize("seed", range(20))
def test_scores_and_ranges_agree_with_a_slow_aligner(seed):
    rng, local, whole = random.Random(seed), reference("local"), reference("global")
    query = "A" + mutated(dna(seed, rng.choice([0, 5, 40, 150])), rng, 0.05)
    targets = ["", "N", query[: len(query) // 2], query[len(query) // 2 :]]
    for _ in range(25):
        left, right = (dna(rng.random(), rng.choice([0, 3, 400])) for _ in range(2))
        target = left + mutated(query, rng, rng.random() / 2) + right
        targets.append(rng.choice([target, reverse_complement(target)]))
    hits = best_hits(query, targets, 1, float("inf"))
    for index, target in enumerate(targets):
        best = max(local.score(query, target, strand) for strand in "+-") if target else 0
        assert (hits[index].score if index in hits else 0) == best
        if hit := hits.get(index):
            part = target[hit.start : hit.stop]
            assert hit.bases == (part if hit.strand > 0 else reverse_complement(part))
            assert whole.score(query[hit.query_start : hit.query_stop], hit.bases) == best


def test_the_longest_query_does_not_overflow():
    query = dna(1, 16_000)
    hit = best_hits(query, ["NN" + query], 1, 1)[0]
    assert (hit.score, hit.start, hit.query_start, hit.query_stop) == (32_000, 2, 0, 16_000)


def test_e_values_bound_chance_hits():
    targets = [dna(seed, 1000) for seed in range(1000)]
    hits = best_hits(dna("query", 500), targets, 1000, 0.1)
    # About 100 at most are expected; fewer, since scores are whole and sequences have ends.
    assert 30 < len(hits) < 130
    assert e_value(101, 500, 1000) == e_value(100, 500, 1000)


def test_a_hit_is_found_wherever_a_record_is_cut(monkeypatch, tmp_path):
    monkeypatch.setattr(homolog_search, "BLOCK_BASES", 500)
    monkeypatch.setattr(collection, "CHUNK", 97)
    query = GENE[:100]
    spread = query[:50] + "N" * 40 + query[50:]
    starts = range(300, 1100, 13)
    rows = {start: "N" * start + spread + "N" * 700 + spread for start in starts}
    records = collection.streamed_records(write_fasta(tmp_path / "a.fa", rows))
    search = run_here(homolog_search.search_collection(query, records, 1e-6))
    expected = [(200 - 7 - 2 * 39, start, start + 140) for start in starts]
    assert [(hit.score, hit.start, hit.stop) for hit in search.hits.values()] == expected
    assert search.bases == sum(map(len, rows.values()))


def test_memory_does_not_grow_with_a_record(monkeypatch, tmp_path):
    monkeypatch.setattr(homolog_search, "BLOCK_BASES", 1 << 16)
    monkeypatch.setattr("phylohpc.limits.MAX_FILE_BYTES", 1000)
    path = write_fasta(tmp_path / "a.fa", {"one_line": "N" * 20_000_000 + GENE[:30]})
    best_hits("A", ["A"], 1, 1)
    tracemalloc.start()
    job = homolog_search.search_collection(GENE[:30], collection.streamed_records(path), 1e-6)
    search, (_, peak) = run_here(job), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert search.hits[0].start == 20_000_000
    assert peak < 5_000_000


@pytest.fixture
def planted_genes(tmp_path):
    """The query, and records of which a and b share three changes."""
    derived = GENE[:30] + "GCTGCT" + GENE[36:200] + "C" + GENE[201:]
    rows = {
        "a": "N" * 50 + derived + dna(1, 300),
        "b": reverse_complement(dna(2, 70) + derived) + "N" * 10,
        "c": GENE[:90] + GENE[96:],
        "d": GENE[4:-7],
        "fragment": GENE[:100],
        "other": dna(3, 900),
    }
    return write_fasta(tmp_path / "rbcL.fasta", {"query": GENE}), rows


def test_the_table_and_the_alignment(planted_genes, tmp_path):
    query, rows = planted_genes
    result = analyse("core", write_fasta(tmp_path / "all.fa", rows), homologs_of=query)
    assert (result.taxa, result.genes, result.sites) == (list("abcd"), ["rbcL"], 360)
    found = {name: list(row.values())[2:6] for name, row in table(result).items()}
    assert found == {
        "a": ["picked", "plus", "51", "410"],
        "b": ["picked", "minus", "1", "360"],
        "c": ["picked", "plus", "1", "354"],
        "d": ["picked", "plus", "1", "349"],
        "fragment": ["hit too short", "plus", "1", "100"],
        "other": ["no significant hit", "", "", ""],
    }
    aligned = result.files["core.fasta"].split()[1::2]
    assert aligned[0] == aligned[1] == rows["a"][50:410]
    assert aligned[3] == "----" + GENE[4:-7] + "-" * 7
    (note,) = result.notes
    assert "4 of 6 records" in note


@pytest.mark.parametrize("chunk", [61, 1 << 18])
@pytest.mark.parametrize("form", ["fasta", "genbank"])
def test_files_as_people_save_them(planted_genes, tmp_path, monkeypatch, form, chunk):
    query, rows = planted_genes
    clean = analyse("core", write_fasta(tmp_path / "all.fa", rows), homologs_of=query)
    monkeypatch.setattr(collection, "CHUNK", chunk)
    if form == "fasta":
        rna = {name: row.lower().replace("t", "u") for name, row in rows.items()}
        text = "\n".join(f">{n} a gene\n--{textwrap.fill(row, 50)} \n" for n, row in rna.items())
    else:
        text = "\n".join(record_text(f"AB00000{i}.1", *row) for i, row in enumerate(rows.items()))
    (folder := tmp_path / "my records").mkdir()
    (folder / "README.txt").write_text("Mine")
    content = ("\n" + text.rstrip()).replace("\n", "\r\n").encode("utf-8-sig")
    (folder / "all.gz").write_bytes(gzip.compress(content))
    result = analyse("core", folder, homologs_of=query)
    assert result.files["core.fasta"] == clean.files["core.fasta"]
    assert "README.txt" in result.notes[0]


def test_renaming_and_excluding(planted_genes, tmp_path):
    query, rows = planted_genes
    (tmp_path / "names").write_text("a\tb\nb\ta_rose\n")
    settings = {"rename": tmp_path / "names", "exclude_taxa": "c", "min_coverage": 0.2}
    result = analyse("core", write_fasta(tmp_path / "all.fa", rows), homologs_of=query, **settings)
    assert result.taxa == ["a_rose", "b", "d", "fragment"]
    assert table(result)["c"]["status"] == "excluded"


RECORD = record_text("AB000001.1")


@pytest.mark.parametrize(
    ("query", "content", "message"),
    [
        (f">a\n{GENE}\n>b\n{GENE}", RECORD, "takes one sequence"),
        (">a\nMKVLEF", RECORD, "illegal character 'L' at base 4"),
        (">a\n" + "A" * 16_001, RECORD, "past the limit of 16,000"),
        (">a\n", RECORD, "no known base"),
        (GENE, RECORD, "not FASTA or GenBank"),
        (None, "<html>", "not FASTA or GenBank"),
        (None, RECORD, "0 of 1 records.*no significant hit: 1"),
        (None, RECORD[:-20], "cut off"),
        (None, RECORD[:-20] + "\n" + RECORD, "record 1.*cut off"),
        (None, RECORD.replace("160 bp", "170 bp"), "promises 170"),
        (None, RECORD[: RECORD.index("ORIGIN")] + "//\n" + RECORD, "holds no bases"),
        (None, RECORD + ">a\nACGT", "starts no record"),
        (None, f">a x\n{GENE}\n>a y\n{GENE}", "2 records like the query are called 'a'"),
        (None, gzip.compress(RECORD.encode(), mtime=0)[:-9], "damaged or cut off"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(tmp_path, query, content, message):
    (tmp_path / "query").write_text(query or f">query\n{GENE}")
    (tmp_path / "all").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message):
        analyse("core", tmp_path / "all", homologs_of=tmp_path / "query")


def test_one_config_from_ncbi_to_a_tree_on_any_workers(ncbi, planted_genes, tmp_path):
    for number, row in enumerate(planted_genes[1].items()):
        ncbi.records[f"AB00000{number}.1"] = record_text(f"AB00000{number}.1", *row)
    config = tmp_path / "chain.yaml"
    config.write_text("command: tree\norganism: Rosa\ngene: rbcL\nhomologs_of: rbcL.fasta\n")
    cli("run", config, "-o", tmp_path / "ranks", ranks=3)
    assert len(ncbi.requests) == 3
    result = result_in(tmp_path / "ranks")
    assert topology(result["tree"]) == topology("((a,b),c,d);")
    assert len(result["inputs"]) == 7
    settings = {"organism": "Rosa", "gene": "rbcL", "homologs_of": planted_genes[0]}
    alone = analyse("tree", **settings)
    ncbi.records.clear()
    resumed = analyse("tree", output=tmp_path / "ranks", **settings)
    assert alone.tree == resumed.tree == result["tree"]
    assert alone.files["homologs.tsv"] == resumed.files["homologs.tsv"]
