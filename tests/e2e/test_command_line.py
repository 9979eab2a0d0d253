import os
import re

import pytest

from harness import ROOT, commands, error_of

COMMANDS = commands()


@pytest.mark.parametrize("words", [["--version"], ["-V"], ["export", "--version"]])
def test_version(swhy, words):
    assert re.fullmatch(r"swhy \d+\.\d+\.\d+\n", swhy(*words).stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_fits_100_columns(swhy, command):
    text = swhy(command, "--help").stdout
    assert f"swhy {command}" in text.split("Example:\n")[1].split("\n\n")[0]
    assert [line for line in text.splitlines() if len(line) > 100] == []
    assert swhy("help", command).stdout == swhy(command, "-h").stdout == text


@pytest.mark.parametrize("command", COMMANDS)
def test_examples_use_only_options_that_exist(swhy, command):
    examples, options = swhy(command, "--help").stdout.split("Example:\n")[1].split("\n\n", 1)
    used = {word for line in examples.splitlines() for word in re.findall(r" (--?[a-zA-Z][\w-]*)", line.split("|")[0])}
    assert used <= set(re.findall(r" (--?[a-zA-Z][\w-]*)", options))


@pytest.mark.parametrize(
    "words, says",
    [
        ([], "swhy --help"),
        (["exprot"], "did you mean 'export'?"),
        (["--verison"], "did you mean '--version'?"),
        (["frobnicate"], "unknown command 'frobnicate'"),
        (["-S", "today", "export"], "the command comes first"),
        (["export", "--startime=today"], "did you mean --starttime?"),
        (["export", "--output", "x"], "did you mean --out?"),
        (["export", "--anonymise"], "did you mean --anonymize?"),
        (["export", "-input", "x"], "did you mean --input?"),
        (["export", "--slurm", "x"], "could be --slurmdbd-conf or --slurm-conf"),
        (["export", "-S"], "--starttime needs a value"),
        (["export", "--out", "--verbose"], "--out needs a value"),
        (["export", "--out", ""], "--out is empty"),
        (["export", "--verbose=2"], "takes no value"),
        (["export", "stray"], "'stray'"),
        (["export", "--threads", "0"], "--threads '0' is not a whole number"),
        (["export", "-S", "2027-02-30"], "'2027-02-30' is not a time"),
        (["export", "-Snow+1hour"], "is not in the past"),
        (["export", "--start=2026-03-02", "-E2026-03-01"], "(-E 2026-03-01T00:00:00) is before the start"),
        (["export", "--last", "fortnight"], "is not day, week, month or quarter"),
        (["export", "--last", "week", "-S", "yesterday"], "cannot be combined with -S or -E"),
        (["export"], "say where the jobs come from"),
        (["export", "--input", "a", "--sacct", "b"], "give one history"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(words, says):
    assert says in error_of(*words, status=2)


@pytest.mark.parametrize("word", ["--password=hunter2", "-phunter2"])
def test_the_value_of_an_unknown_option_is_not_repeated(word):
    assert "hunter2" not in error_of("export", word, status=2)


def test_control_characters_in_an_error_are_spelled_out():
    assert r"a\x1b[2J\nb\xff" in error_of("export", "-S", "a\x1b[2J\nb\udcff", status=2)


def test_a_closed_pipe_is_quiet(swhy):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert swhy("export", "--help", stdout=pipe).stderr == ""


def test_a_full_standard_output_is_reported():
    with open("/dev/full", "w") as full:
        assert "standard output: No space left" in error_of("--help", stdout=full)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_names_every_shared_option(swhy, command):
    groups = swhy(command, "--help").stdout.split("Example:\n")[1].split("\n\n")[1:]
    shared = "".join(group for group in groups if not group.startswith("Options:"))
    manual = (ROOT / "docs/options.md").read_text()
    assert set(re.findall(r"--[\w-]+", shared)) <= set(re.findall(r"--[\w-]+", manual))
