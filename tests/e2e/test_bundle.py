"""Bundles after people and spreadsheets have handled them."""

import csv
import re
import shutil

import pytest

from harness import ALL_RECORDINGS, ROOT, contents, error_of, run_swhy
from recording import rows


def export_again(folder, *options):
    run_swhy("export", "--input", folder, *options, "--out", folder.with_name("again"))
    return folder.with_name("again")


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle("odd-jobs"), tmp_path / "copy")


def replace(path, old, new):
    text = path.read_text()
    assert re.search(old, text)
    path.write_text(re.sub(old, new, text, count=1))


@pytest.mark.parametrize("name", ALL_RECORDINGS)
def test_nothing_is_lost_on_the_way_through(name, bundle, tmp_path):
    assert contents(export_again(shutil.copytree(bundle(name), tmp_path / "copy"))) == contents(bundle(name))


@pytest.mark.parametrize("separator", ",;\t")
def test_a_spreadsheets_copy_reads_the_same(separator, copy, bundle):
    for path in copy.glob("*.csv"):
        with path.open(newline="") as file:
            header, *body = csv.reader(file)
        table = [["Sheet 1"], [], [name.title().replace("_", " ") for name in header], *body, [""] * len(header)]
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=separator).writerows(row[::-1] for row in table)
    assert contents(export_again(copy)) == contents(bundle("odd-jobs"))


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("manifest.csv", r"anonymized\n1,", "novelty\n2,", "bundle format 2"),
        ("jobs.csv", r"\n.*\n$", "\n", "rows, and files.csv says"),
        ("jobs.csv", r",17\d{8},", ",1.8E+09,", "jobs.csv:2: submit is '1.8E+09'"),
        ("jobs.csv", r",17\d{8},", ",99999999999,", "jobs.csv:2: submit is '99999999999'"),
        ("jobs.csv", ",submit,", ",sent,", "the column submit is missing"),
        ("jobs.csv", ",submit,", ",start,", "two columns named start"),
        ("jobs.csv", r"\n1,", "\n1,1,", "jobs.csv:2: this row has"),
        ("jobs.csv", r"\n1,", '\n1"', "jobs.csv:2: a quotation mark"),
        ("suspensions.csv", "@", "9@", "a row of jobs.csv"),
        ("partitions.csv", r"roomy\[01", "roomy[00", "nodes from nodes.csv"),
        ("partitions.csv", r"-1\n", "7\n", "a topology that is not described"),
        ("node_gres.csv", "gpu01", "gpu99", "node 'gpu99' is not in nodes.csv"),
        ("nodes.csv", r"\n1,", "\n2,", "a row of descriptions.csv"),
    ],
)
def test_damage_is_named(file, old, new, words, copy):
    replace(copy / file, old, new)
    assert words in error_of("export", "--input", copy, "--out", copy.with_name("again"))


def test_another_folder_is_not_a_bundle(tmp_path):
    assert "not a bundle" in error_of("export", "--input", tmp_path, "--out", tmp_path / "out")


def test_a_column_newer_than_the_bundle_reads_as_zero(copy):
    replace(copy / "jobs.csv", ",modified,", ",retired,")
    replace(copy / "files.csv", ",end,modified,", ",end,retired,")
    assert {job["modified"] for job in rows(export_again(copy) / "jobs.csv")} == {"0"}


def test_names_stay_text(served_copy, tmp_path):
    db = served_copy("limits")
    db.sql(
        "ALTER TABLE fir_job_table MODIFY job_name tinyblob;"
        "UPDATE fir_job_table SET job_name = ELT(id_job, '=cmd()', 'a,\"b\"', x'636166e9') WHERE id_job < 4"
    )
    run_swhy("export", *db.options, "--out", tmp_path / "b")
    names = {job["job_id"]: job["name"] for job in rows(export_again(tmp_path / "b") / "jobs.csv")}
    assert [names[job] for job in "123"] == ["'=cmd()", 'a,"b"', "caf\ufffd"]


def test_anonymous_bundles_name_nobody_and_keep_their_structure(served_copy, tmp_path):
    db = served_copy("limits")
    start = db.recording.start
    db.sql(
        "SET sql_mode = ''; UPDATE fir_job_table SET submit_line = 'sbatch --reservation=zoes x', job_name = 'zoes';"
        f"INSERT INTO fir_resv_table (id_resv, resv_name, time_start, time_end) VALUES (1, 'zoes', 1, {start + 9});"
        "INSERT INTO fir_event_table (node_name, time_start, state, reason) VALUES ('n', 1, 1, 'zoes fault')"
    )
    plain = tmp_path / "plain"
    run_swhy("export", *db.options, "--out", plain)
    replace(plain / "partitions.csv", r",,,,(-1\n)", r",Science,,,\1")
    hidden = export_again(plain, "--anonymize")

    aliases = {}
    for file in "associations.csv", "jobs.csv":
        for before, after in zip(rows(plain / file), rows(hidden / file)):
            for column in "user", "account":
                assert aliases.setdefault((column, before[column]), after[column]) == after[column]
    assert len({(column, alias) for (column, _), alias in aliases.items()}) == len(aliases)
    assert rows(hidden / "partitions.csv")[0]["deny_accounts"] == aliases["account", "science"]
    assert rows(hidden / "jobs.csv")[0]["submit_options"] == "'--reservation=reservation1"
    words = set(re.findall(r"\w+", b" ".join(contents(hidden).values()).decode().lower()))
    assert not words & ({name for column, name in aliases if column == "user"} - {"root"} | {"zoes", "science"})


def test_every_file_and_column_is_described(bundle):
    lines = (ROOT / "schemas/bundle.md").read_text().split("\n### ")
    for path in bundle("limits").glob("*.csv"):
        section = next(text for text in lines if f"`{path.name}`" in text.splitlines()[0])
        assert set(path.read_text().splitlines()[0].split(",")) <= set(re.findall(r"`(\w+)`", section)), path.name


def test_a_manifest_that_does_not_say_anonymized_is_read_as_not(bundle, copy):
    replace(copy / "manifest.csv", r",anonymized\n(.*),no\n", r"\n\1\n")
    assert contents(export_again(copy)) == contents(bundle("odd-jobs"))


def test_partitions_and_qos_named_after_their_owners_are_anonymized_too(bundle, tmp_path):
    plain = shutil.copytree(bundle("limits"), tmp_path / "plain")
    for file in plain.glob("*.csv"):
        text = re.sub(r"\bdebugcap\b", "pi_zoe-cap", file.read_text())
        file.write_text(re.sub(r"\bgus\b", "pi_zoe", re.sub(r"\bdebug\b", "PI_Zoe_gpu", text)))
    assert not any(b"zoe" in data.lower() for data in contents(export_again(plain, "--anonymize")).values())

    verdicts = []
    for number, options in enumerate([[], ["--anonymize"]]):
        out = tmp_path / f"report{number}"
        options += ["-r", "PI_Zoe_gpu", "--intended", "qos=pi_zoe-cap", "--all-intervals", "--out", out]
        everything = run_swhy("report", "--input", plain, *options).stdout.encode() + b"".join(contents(out).values())
        assert (b"zoe" in everything.lower()) == (number == 0)
        columns = ("job_id", "start", "end", "fits", "cause", "detail", "confidence")
        verdicts.append([[row[column] for column in columns] for row in rows(out / "intervals.csv")])
        verdicts[-1].append([row["kind"] for row in rows(out / "actions.csv")])
    assert verdicts[0] == verdicts[1] and any("limit" in verdict for verdict in verdicts[0])
