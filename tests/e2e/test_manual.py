"""The manual is true: its commands run, and its links lead somewhere."""

import re
import subprocess

import pytest

from harness import BUILD, ROOT, environment

PAGES = sorted(
    str(path.relative_to(ROOT)) for pattern in ("*.md", "docs/*.md", "schemas/*.md") for path in ROOT.glob(pattern)
)
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [text for kind, text in FENCE.findall((ROOT / page).read_text()) if kind == language]


def prose(path):
    return FENCE.sub("", path.read_text())


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(ROOT / page))


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def site(served, tmp_path):
    """site(page) sets up a home as that page says, and gives a shell there, on a recorded cluster."""
    cluster = served("group-memory-limit")
    scope = cluster.recording.scope
    login = f"!include {cluster.defaults_file}\n[client]\ndatabase={cluster.database}\n"
    (tmp_path / ".swhy.cnf").write_text(login)
    (tmp_path / ".config").mkdir()
    env = environment({"HOME": tmp_path, "SWHY_CONF": None, "SLURM_CONF": cluster.recording.folder / "etc/slurm.conf"})
    env["PATH"] = f"{BUILD}:{env['PATH']}"

    def shell(line):
        # The recording's minutes stand in for last week.
        line = line.replace("--last week", " ".join(scope[scope.index("-S") :]))
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{line}: {done.stderr}"
        return done.stdout

    def set_up(page):
        (tmp_path / ".config/swhy.conf").write_text(blocks(page, "ini")[-1])
        return shell

    return set_up


@pytest.mark.parametrize("page", ["README.md", "docs/first-run.md"])
def test_the_commands_run_as_shown(site, page, tmp_path):
    """test_install.py runs examples/run."""
    shell = site(page)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("swhy "):
            shell(line)
        else:
            assert (ROOT / line.split()[0]).stat().st_mode & 0o100, line
    (report,) = tmp_path.rglob("summary.csv")
    assert "AssocGrpMemLimit" in report.read_text()


def test_the_readme_quotes_real_output(site):
    (session,) = blocks("README.md", "console")
    command, quoted = session.removeprefix("$ ").split("\n", 1)
    output = site("README.md")(command)
    for part in quoted.split("...\n"):
        assert part in output


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in links(page):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_links_every_page():
    assert {name for name, _ in links("README.md")} >= set(PAGES) - {"README.md"}
