"""What happens to an output folder when things go wrong. test_output_folder.c kills a commit at every step."""

import fcntl
import os
import resource
import stat
import subprocess

import pytest

from harness import SWHY, contents, environment, error_of, obey_permissions, run_swhy


@pytest.fixture(params=["export", "report"])
def command(request):
    return request.param


@pytest.fixture
def run(command, bundle):
    """The words of a run that succeeds, but for --out."""
    return [command, "--input", bundle("limits")]


@pytest.fixture
def out(command, bundle, tmp_path):
    """Holds the output of an earlier run, on another recording, and a file that is not swhy's."""
    folder = tmp_path / "out"
    run_swhy(command, "--input", bundle("one-switch"), "--out", folder)
    (folder / "notes.txt").write_text("mine")
    return folder


@pytest.fixture
def untouched(out):
    before = contents(out)
    yield out
    assert contents(out) == before


def modes(folder):
    return {stat.filemode(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}


def test_a_wrong_password(command, served, untouched, tmp_path):
    login = tmp_path / "my.cnf"
    login.write_text(f"[client]\nsocket={served('limits').server.socket}\nuser=audit\npassword=hunter2\n")
    line = error_of(command, *served("limits").options, "--defaults-file", login, "--out", untouched)
    assert "denied" in line and "hunter2" not in line


def test_a_missing_database(command, served, untouched):
    assert "mislaid" in error_of(command, *served("limits").options, "--database", "mislaid", "--out", untouched)


def test_an_unknown_cluster_lists_the_known_ones(command, served, bundle, untouched):
    for source in (served("limits").source, ["--input", bundle("limits")]):
        line = error_of(command, *source, "-M", "nowhere", "--out", untouched)
        assert "nowhere" in line and served("limits").recording.cluster in line


@pytest.mark.parametrize("exists, cause", [(False, "No such file"), (True, "Permission denied")])
def test_an_unreadable_slurm_conf(command, served, untouched, tmp_path, exists, cause):
    conf = tmp_path / "slurm.conf"
    if exists:
        conf.touch(mode=0)
    words = [command, *served("limits").options, "--slurm-conf", conf, "--out", untouched]
    line = error_of(*words, preexec_fn=obey_permissions)
    assert str(conf) in line and cause in line


def test_an_end_before_the_start(run, untouched):
    assert "before the start" in error_of(*run, "-S", "2026-03-02", "-E", "2026-03-01", "--out", untouched, status=2)


def test_purged_records_do_not_replace_the_report_that_had_them(swhy, served_copy, tmp_path):
    database = served_copy("limits")
    words = ["report", *database.options, "--out", tmp_path]
    swhy(*words)
    before = contents(tmp_path)
    database.sql("DELETE FROM fir_job_table")
    assert "were they purged" in error_of(*words)
    assert contents(tmp_path) == before
    assert "no job waited" in swhy(*words, "--overwrite").stdout


def test_a_write_that_fails(run, untouched, tmp_path_factory):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    # In a build for coverage, the limit would also cut short the files of counts.
    aside = {"GCOV_PREFIX": tmp_path_factory.mktemp("counts"), "GCOV_ERROR_FILE": "/dev/null"}
    assert "File too large" in error_of(*run, "--out", untouched, preexec_fn=limit_file_size, env=aside)


def test_a_read_only_folder(run, untouched):
    untouched.chmod(0o500)
    line = error_of(*run, "--out", untouched, preexec_fn=obey_permissions)
    untouched.chmod(0o700)
    assert f"{untouched}: Permission denied" in line


def test_another_run_holds_the_folder(run, untouched):
    with (untouched / ".swhy-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in error_of(*run, "--out", untouched)
    (untouched / ".swhy-lock").unlink()


def test_files_that_are_not_ours_are_in_the_way(run, out):
    (out / ".swhy-files").unlink()
    before = contents(out)
    assert "not written by swhy" in error_of(*run, "--out", out)
    assert contents(out) == before


def test_the_folder_is_a_file(run, out):
    assert "Not a directory" in error_of(*run, "--out", out / "notes.txt")
    assert (out / "notes.txt").read_text() == "mine"


def test_runs_at_once_each_finish_or_are_refused(swhy, run, out, tmp_path):
    words = [SWHY, *run, "--out", out]
    runs = [subprocess.Popen(words, env=environment(), stderr=subprocess.PIPE) for _ in range(6)]
    for process in runs:
        message = process.communicate()[1]
        assert process.returncode == 0 or b"another run" in message
    swhy(*run, "--out", tmp_path / "alone")
    assert contents(out).keys() == contents(tmp_path / "alone").keys() | {"notes.txt"}
    assert (out / "jobs.csv").read_bytes() == (tmp_path / "alone/jobs.csv").read_bytes()


def test_a_killed_run_leaves_the_output_and_the_next_one_tidies_up(swhy, run, out, tmp_path):
    before = contents(out)
    pipe = tmp_path / "sdiag"
    os.mkfifo(pipe)
    with subprocess.Popen([SWHY, *run, "--sdiag", pipe, "--out", out], env=environment()) as process, pipe.open("w"):
        process.kill()
        process.wait()
    assert before.items() < contents(out).items()
    swhy(*run, "--out", out)
    assert contents(out).keys() == before.keys()
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("place", ["current directory", "symbolic link", "read-only parent"])
def test_the_folder_itself_is_never_replaced(swhy, run, out, tmp_path, place):
    inode, before = out.stat().st_ino, contents(out)
    (tmp_path / "link").symlink_to(out)
    tmp_path.chmod(0o500 if place == "read-only parent" else 0o700)
    target = {"current directory": ".", "symbolic link": tmp_path / "link"}.get(place, out)
    swhy(*run, "--out", target, cwd=out, preexec_fn=obey_permissions)
    tmp_path.chmod(0o700)
    assert out.stat().st_ino == inode and (tmp_path / "link").is_symlink()
    assert contents(out).keys() == before.keys() and contents(out)["jobs.csv"] != before["jobs.csv"]


def test_a_mount_point_that_fills_up(run, tmp_path):
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("this user cannot mount a file system")
    script = """
        mkdir out && mount -t tmpfs -o size=4m none out && "$@" --out out 2>/dev/null || exit 9
        cp -a out before
        cat /dev/zero >out/filler 2>/dev/null
        "$@" --anonymize --out out && exit 8
        rm out/filler && diff -r before out
    """
    words = [*unshare, "sh", "-c", script, "sh", SWHY, *run]
    done = subprocess.run(words, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0 and "No space left" in done.stderr, done


@pytest.mark.parametrize(
    "options, umask, expected",
    [
        ([], 0, {"drwx------", "-rw-------"}),
        (["--mode", "0644"], 0o077, {"drwxr-xr-x", "-rw-r--r--"}),
        (["--group", os.getgid()], 0o077, {"drwxr-x---", "-rw-r-----"}),
    ],
)
def test_output_is_private_unless_asked(swhy, run, tmp_path, options, umask, expected):
    swhy(*run, *options, "--out", tmp_path / "new/week", umask=umask)
    assert modes(tmp_path / "new") == expected


@pytest.mark.skipif(os.getuid() != 0, reason="only root may give files to any group")
def test_the_group_owns_files_and_new_folders(swhy, run, tmp_path):
    swhy(*run, "--group", "daemon", "--out", tmp_path / "new/week")
    assert {path.group() for path in tmp_path.rglob("*")} == {"daemon"}


@pytest.mark.parametrize("option, value", [("--mode", "rw"), ("--mode", "44"), ("--group", "no such group")])
def test_wrong_permissions_are_usage_errors(run, untouched, option, value):
    assert f"{option} '{value}'" in error_of(*run, option, value, "--out", untouched, status=2)


def test_a_closed_pipe_does_not_cost_the_files(swhy, run, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        swhy(*run, "--out", tmp_path / "out", stdout=pipe)
    assert (tmp_path / "out/jobs.csv").exists()
