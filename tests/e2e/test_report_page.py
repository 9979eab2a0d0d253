"""report.html in a real browser, and what the report's files may say about people."""

import csv
import json
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from recording import rows

NAMES = [b"<script>alert(1)</script>", b"=1+1", b'a,"b"', "計算".encode(), b"bad\xff\xc3<b>\x1b[2J\n{job}%s"]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


def open_page(browser, folder, width=1200):
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.get_log("performance")
    browser.get((folder / "report.html").as_uri())


def requests_made(browser):
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    return [url for url in urls if not url.startswith("data:")]


def text_of(folder, digest=""):
    """Every file must be UTF-8. The page's own style sheet and script are left out."""
    text = digest + "".join(path.read_text() for path in folder.iterdir())
    return re.sub(r"<style>.*?</style>|<script>\n.*?</script>", "", text, flags=re.DOTALL)


def test_tables_sort_and_filter_with_no_error_and_no_request(swhy, bundle, browser, tmp_path):
    swhy("report", "--input", bundle("mixed"), "--out", tmp_path)
    open_page(browser, tmp_path)
    table = browser.find_elements(By.CSS_SELECTOR, "#service table")[-1]
    heading = table.find_element(By.XPATH, ".//th[.='Jobs']")
    cells = f"tbody td:nth-child({heading.get_property('cellIndex') + 1})"
    counts = sorted(int(row["jobs"]) for row in rows(tmp_path / "accounts.csv"))
    assert len(set(counts)) > 2
    for expected in (counts[::-1], counts):
        heading.click()
        assert [int(cell.text) for cell in table.find_elements(By.CSS_SELECTOR, cells)] == expected

    browser.find_element(By.CSS_SELECTOR, "#to-do summary").click()
    search = browser.find_element(By.CSS_SELECTOR, "input[type=search]")
    table_rows = search.find_elements(By.XPATH, "following-sibling::div[1]//tbody/tr")
    search.send_keys(table_rows[0].find_element(By.TAG_NAME, "td").text.split("\n")[0])
    assert 0 < sum(row.is_displayed() for row in table_rows) < len(table_rows)

    assert browser.get_log("browser") == []
    assert requests_made(browser) == [(tmp_path / "report.html").as_uri()]


def test_the_page_fits_a_phone(swhy, bundle, browser, tmp_path):
    swhy("report", "--input", bundle("mixed"), "--out", tmp_path)
    open_page(browser, tmp_path, width=360)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("name", NAMES)
def test_any_name_stays_harmless_text(swhy, served_copy, browser, tmp_path, name):
    source = served_copy("group-memory-limit")
    cluster, value, out = source.recording.cluster, f"_binary 0x{name.hex()}", tmp_path / "out"
    source.sql(f"""
        ALTER TABLE {cluster}_job_table MODIFY job_name blob, MODIFY account blob;
        ALTER TABLE {cluster}_assoc_table MODIFY acct varbinary(200), MODIFY user varbinary(200);
        UPDATE {cluster}_job_table SET job_name = {value}, account = {value};
        UPDATE {cluster}_job_table SET `partition` = 'c"\\\\<i>' WHERE id_job = 7;
        UPDATE {cluster}_assoc_table SET acct = {value} WHERE acct = 'genomics';
        UPDATE {cluster}_assoc_table SET user = CONCAT({value}, id_assoc) WHERE user != ''""")
    options = ["--all-intervals", "--label", "<u>", "--prometheus", tmp_path / "swhy.prom", "--out", out]
    digest = swhy("report", *source.options, *options).stdout
    assert "on account" in digest and not re.search(r"[\x00-\x09\x0b-\x1f]|\n\{job", digest)
    assert r'partition="c\"\\<i>"' in (tmp_path / "swhy.prom").read_text()

    expected = name.decode(errors="replace")
    assert expected in {action["blocker"] for action in json.loads((out / "report.json").read_text())["actions"]}
    assert expected in {row["account"].removeprefix("'") for row in rows(out / "accounts.csv")}
    for file in out.glob("*.csv"):
        table = list(csv.reader(file.open(newline="")))
        assert {len(row) for row in table} == {len(table[0])}, file.name
        assert not any(cell.startswith(("=", "+", "@")) for row in table for cell in row), file.name

    open_page(browser, out)
    assert len(browser.find_elements(By.CSS_SELECTOR, "script, i, u, td.name b")) == 1
    assert expected.split("\ufffd")[0] in browser.find_element(By.ID, "to-do").text
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def named(served_copy):
    """A recording in which no word of the report can be mistaken for a name."""
    source = served_copy("limits")
    cluster = source.recording.cluster
    source.sql(f"""
        UPDATE {cluster}_job_table SET job_name = CONCAT('zzjob', id_job), account = CONCAT('zzacct', account);
        UPDATE {cluster}_assoc_table SET user = CONCAT('zzuser', user) WHERE user NOT IN ('', 'root');
        UPDATE {cluster}_assoc_table SET acct = CONCAT('zzacct', acct) WHERE acct != 'root';
        UPDATE {cluster}_assoc_table SET parent_acct = CONCAT('zzacct', parent_acct)
            WHERE parent_acct NOT IN ('', 'root')""")
    return source


def test_no_name_survives_anonymize(swhy, named, tmp_path):
    for options, survives in ([], True), (["--anonymize"], False):
        options += ["--all-intervals", "--nodes", "--prometheus", tmp_path / "swhy.prom", "--out", tmp_path]
        digest = swhy("report", *named.options, *options).stdout
        assert ("zz" in text_of(tmp_path, digest)) == survives


def test_a_view_of_one_user_or_account_names_nobody_else(swhy, named, tmp_path):
    swhy("report", *named.options, "--out", tmp_path / "all")
    jobs = rows(tmp_path / "all/jobs.csv")
    members = named.sql(f"SELECT acct, user FROM {named.recording.cluster}_assoc_table")
    views = [("-u", user, {user}) for user in {row["user"] for row in jobs}]
    views += [("-A", name, {user for acct, user in members if acct == name}) for name in {r["account"] for r in jobs}]
    assert len(views) > 4
    for option, name, allowed in views:
        out = tmp_path / name
        digest = swhy("report", *named.options, option, name, "--all-intervals", "--out", out).stdout
        assert set() < set(re.findall(r"zzuser\w+", text_of(out, digest))) <= allowed
        assert (out / "capacity.csv").read_text() == (tmp_path / "all/capacity.csv").read_text()


def test_a_view_hides_the_user_that_a_reservation_is_named_after(swhy, served_copy, tmp_path):
    source = served_copy("maintenance")
    cluster = source.recording.cluster
    source.sql(f"""
        UPDATE {cluster}_assoc_table SET user = 'zzuser' WHERE user = 'root';
        UPDATE {cluster}_resv_table SET resv_name = CONCAT('zzuser_', id_resv)""")
    swhy("report", *source.options, "--all-intervals", "--out", tmp_path)
    user = next(row["user"] for row in rows(tmp_path / "intervals.csv") if row["blocker"].startswith("zzuser_"))
    swhy("report", *source.options, "-u", user, "--all-intervals", "--out", tmp_path)
    assert "zzuser" not in text_of(tmp_path) and "reservation_" in (tmp_path / "intervals.csv").read_text()
