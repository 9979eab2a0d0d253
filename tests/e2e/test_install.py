"""swhy as a site gets it: installed, packaged, and from the examples."""

import os
import re
import shutil
import subprocess

import pytest

from harness import BUILD, COMPLAINTS, ROOT, SWHY, commands, environment
from recording import rows


def output_of(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package(kind, tool, folder):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    output_of("cpack", "-G", kind, "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (path,) = folder.glob(f"swhy*.{kind.lower()}")
    return path


def assert_runs_alone(prefix, folder):
    example = prefix / "share/doc/swhy/examples/bundles/one-switch"
    output_of(prefix / "bin/swhy", "report", "--input", example, "--out", "out", cwd=folder, env=environment())
    assert rows(folder / "out/jobs.csv")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_the_installed_program_runs(prefix, tmp_path):
    assert_runs_alone(prefix, tmp_path)


def test_the_deb_runs_wherever_it_is_unpacked(tmp_path):
    deb = package("DEB", "dpkg-shlibdeps", tmp_path)
    assert "libmariadb" in output_of("dpkg-deb", "--field", deb, "Depends")
    output_of("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert_runs_alone(tmp_path / "root/usr", tmp_path)


def test_the_rpm_has_the_files_and_claims_no_shared_folder(tmp_path):
    rpm = package("RPM", "rpmbuild", tmp_path)
    paths = output_of("rpm", "--dbpath", tmp_path / "db", "--query", "--list", "--package", rpm).split()
    assert {"/usr/bin/swhy", "/usr/lib/systemd/system/swhy-report.timer"} <= set(paths)
    assert [path for path in paths if "swhy" not in path and ".build-id" not in path] == []


def test_the_man_page_has_every_command_and_option(swhy, prefix):
    page = (prefix / "share/man/man1/swhy.1").read_text().replace("\\-", "-").replace("\\&", "")
    for command in commands():
        assert f".SS swhy {command} " in page
        for option in re.findall(r"^  ((?:-\w, )?--\S+)  ", swhy(command, "--help").stdout, re.MULTILINE):
            assert f"\\fB{option}\\fR" in page


@pytest.mark.parametrize("page", ["man1/swhy.1", "man5/swhy.conf.5"])
def test_man_pages_format_without_warnings(prefix, page):
    done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", prefix / "share/man" / page], capture_output=True)
    assert re.search(rb"swhy \d+\.\d+", done.stdout) and done.stderr == b""


@pytest.mark.parametrize(
    "words, expected",
    [
        (["exp"], ["export"]),
        (["export", "--slurm"], ["--slurmdbd-conf", "--slurm-conf"]),
        (["export", "--sta"], ["--starttime"]),
        (["export", "--last", "=", "w"], ["week"]),
        (["export", "--input", "exam"], []),
    ],
)
def test_completion(prefix, words, expected):
    script = """
        . "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _swhy "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
    """
    completion = prefix / "share/bash-completion/completions/swhy"
    assert output_of("bash", "-c", script, completion, SWHY, *words).split() == expected


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_systemd_units_are_valid(prefix):
    output_of("systemd-analyze", "verify", "--man=no", *(prefix / "lib/systemd/system").iterdir())


@pytest.mark.parametrize("name", COMPLAINTS)
def test_example_bundles_hold_their_recordings(swhy, bundle, tmp_path, name):
    """If not, run examples/make-bundles."""
    swhy("export", "--input", ROOT / "examples/bundles" / name, "--out", tmp_path)
    for table, key in (("jobs.csv", "job_id"), ("nodes.csv", "name")):
        assert [row[key] for row in rows(tmp_path / table)] == [row[key] for row in rows(bundle(name) / table)] != []


def test_examples_run_reports_on_each_bundle(tmp_path):
    env = os.environ | {"SWHY_BUILD": str(BUILD), "SWHY_OUT": str(tmp_path), "SWHY_NO_INSTALL": "1"}
    output_of(ROOT / "examples/run", env=env, cwd="/")
    for name in COMPLAINTS:
        assert rows(tmp_path / name / "intervals.csv")
