import subprocess
import sys

import pytest
from Bio import AlignIO, Phylo
from support import MPIEXEC, ROOT, cli, result_in

import phylohpc
from phylohpc.formats.config import read_command_file, validated
from phylohpc.settings import COMMANDS


def test_biopython_objects_go_in_and_come_out(planted, tmp_path):
    folder, truth = planted
    genes = {path.stem: AlignIO.read(path, "fasta") for path in folder.iterdir()}
    joined = phylohpc.core(genes, workers=1).alignment()
    assert joined.get_alignment_length() == 12 * 600
    settings = {"topology": truth.to_biopython(), "bootstrap": 20, "workers": 1, "report": False}
    result = phylohpc.tree(joined, output=tmp_path, **settings)
    assert phylohpc.tree(joined.alignment, **settings).tree == result.tree
    tree = result.to_biopython()
    assert isinstance(tree, Phylo.BaseTree.Tree)
    assert min(c.confidence for c in tree.get_nonterminals()[1:]) == result.lowest_support
    assert (
        phylohpc.run(tmp_path / "config.yaml", output=tmp_path / "again", workers=1).tree
        == result.tree
    )


@pytest.mark.parametrize("gene", ["ACGT", {"a": "ACGT"}, 3])
def test_a_mapping_of_anything_but_genes_is_refused(gene):
    with pytest.raises(phylohpc.InputError, match="each gene's name its alignment"):
        phylohpc.tree({"rbcL": gene}, workers=1)


def test_a_script_without_a_main_guard_gives_one_result_alone_and_on_ranks(planted, tmp_path):
    script = tmp_path / "script.py"
    call = f"phylohpc.tree({str(planted[0])!r}, bootstrap=20, report=False)"
    script.write_text(f"import os, phylohpc\nos.write(1, ({call}.tree + '\\n').encode())\n")
    alone, on_ranks = (
        subprocess.run([*launcher, sys.executable, script], capture_output=True, check=True).stdout
        for launcher in ([], [MPIEXEC, "-n", "3"])
    )
    assert on_ranks == 3 * alone


def test_every_command_is_a_function_with_help():
    for name in COMMANDS:
        assert "seed: " in getattr(phylohpc, name).__doc__


def test_help_imports_nothing_slow():
    code = "import sys; from phylohpc.cli.master import *; run_command(['select', '-h'], None)"
    check = "; assert not {'numba', 'numpy', 'scipy', 'Bio'} & set(sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code + check], capture_output=True, text=True, check=True
    )
    assert "Example: mpiexec -n 11 phylohpc select" in done.stdout


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name
)
def test_shipped_configs_are_valid(path):
    assert validated(*read_command_file(path)).output


@pytest.mark.parametrize("command", COMMANDS)
def test_the_printed_config_holds_the_defaults(command, tmp_path, capsys):
    from phylohpc.cli.master import run_command

    assert run_command(["config", command], None) == 0
    (tmp_path / "config.yaml").write_text(capsys.readouterr().out)
    assert validated(*read_command_file(tmp_path / "config.yaml")) == COMMANDS[command]()


def test_yaml_values_are_read_as_meant(tmp_path):
    (tmp_path / "run.yaml").write_bytes(
        b"\xef\xbb\xbfcommand: select\r\ninputs: genomes\r\noutput: out\r\noutgroup: 001\r\n"
        b"exclude_genes: [no, 1e3, on]\r\nmin_occupancy: 1e-3\r\ntime_limit: 1:30:00\r\nmodel:\r\n"
    )
    settings = validated(*read_command_file(tmp_path / "run.yaml"))
    assert (settings.outgroup, settings.exclude_genes) == (["001"], ["no", "1e3", "on"])
    assert (settings.min_occupancy, settings.time_limit) == (0.001, 5400)
    assert settings.inputs == [tmp_path / "genomes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("command: select\nseed: 1\nseed: 2", "line 3: the key 'seed' is repeated"),
        ("command: select\nparticle: 5", "Did you mean 'particles'"),
        ("command: select\nbpso2: {c3: 1}", "Unknown setting 'bpso2.c3'"),
        ("command: select\ntarget: high", "Bad setting 'target'"),
        ("command: selec", "must be one of"),
        ("command: select\n\tseed: 1", "not valid YAML"),
        ("- select", "expected lines like"),
        ("a: " + "[" * 5000, "limit"),
        ("a: &a [*a]", "limit"),
    ],
)
def test_bad_yaml_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "run.yaml").write_text(text)
    with pytest.raises(phylohpc.InputError, match=message):
        phylohpc.run(tmp_path / "run.yaml")


def test_options_override_set_which_overrides_yaml(tmp_path):
    (tmp_path / "run.yaml").write_text(
        "command: simulate\noutput: out\ngenes: 2\ntaxa: 5\nseed: 7\n"
    )
    cli("run", tmp_path / "run.yaml", "--set", "genes=3", "--set", "seed=8", "--seed", 9)
    result = result_in(tmp_path / "out")
    assert (len(result["genes"]), result["seed"], result["tree"].count("Simulated")) == (3, 9, 5)


def test_bad_input_gets_one_line_and_status_2(tmp_path):
    done = cli("select", tmp_path / "absent", "-o", tmp_path / "out", status=2)
    assert done.stderr == f"phylohpc: error: {tmp_path / 'absent'}: no such file or folder.\n"


def test_the_saved_config_names_the_default_model_and_resumes_the_run(planted, tmp_path):
    first = phylohpc.tree(planted[0], output=tmp_path, workers=1, report=False)
    assert "\nmodel: GTR+F+G4\n" in (tmp_path / "config.yaml").read_text()
    assert phylohpc.run(tmp_path / "config.yaml", workers=1).tree == first.tree
