"""swhy check: each kind of input alone, what is missing, and the self-audit."""

import json
import re

import pytest

from harness import RECORDINGS, error_of, run_swhy

EXPORTS = RECORDINGS / "mixed/exports"
NODES = "NodeName=n[1-3] CPUs=8 RealMemory=1000\n"
PARTITION = "PartitionName=work Nodes=ALL\n"
HEADER = "JobID|User|Account|Partition|State|Submit|Eligible|Start|End|Timelimit|ReqCPUS|NCPUS|ReqMem|NodeList\n"
T = 1772409600


def check(*words, **options):
    return json.loads(run_swhy("check", "--json", *words, **options).stdout)


def missing(result):
    return {shortfall["key"]: shortfall for shortfall in result["missing"]}


def job(number, start, end, nodes="n1", cpus=8, eligible=0, user="ana", partition="work", state="COMPLETED"):
    times = "|".join("Unknown" if time is None else str(T + time) for time in (0, eligible, start, end))
    return f"{number}|{user}|optics|{partition}|{state}|{times}|1-00:00:00|{cpus}|{cpus}|100Mn|{nodes}\n"


@pytest.fixture
def write(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, errors="surrogateescape")
        return tmp_path / name

    return save


def test_a_slurm_conf_alone_gives_the_cluster_as_declared(write):
    gpus = "NodeName=g1 CPUs=16 CoreSpecCount=2 RealMemory=4000 Gres=gpu:a100:2,gpu:v100:1\n"
    conf = write("slurm.conf", f"ClusterName=elm\n{NODES}{gpus}{PARTITION}PartitionName=gpu Nodes=g1\n")
    result = check("--slurm-conf", conf)
    cluster = result["cluster"]
    assert [cluster[key] for key in ("name", "nodes", "cpus", "gpus", "partitions")] == ["elm", 4, 40, 3, 2]
    assert [(row["name"], row["nodes"]) for row in cluster["by_partition"]] == [("work", 4), ("gpu", 1)]
    assert result["jobs"] is None and result["self_audit"] is None
    assert "4 nodes, 40 CPUs, 3 GPUs, 7,000 MiB" in run_swhy("check", "--slurm-conf", conf).stdout


def test_scontrol_listings_alone_say_which_others_are_needed():
    nodes = check("--scontrol", EXPORTS / "scontrol-node.txt")
    assert nodes["cluster"]["nodes"] == 20 and "scontrol show config" in missing(nodes)["settings"]["remedy"]
    assert "node_sizes" in missing(check("--scontrol", EXPORTS / "scontrol-partition.txt"))
    config = check("--scontrol", EXPORTS / "scontrol-config.txt")
    assert config["release"] == "22.05.8" and "settings" not in missing(config)


def test_sacctmgr_and_sdiag_output_can_stand_alone():
    qos = check("--sacctmgr", EXPORTS / "sacctmgr-qos.txt")
    assert sorted(qos["limits"]["qos"]) == ["bulk", "high", "normal"] and qos["limits"]["qos_with_limits"] == 2
    assert qos["cluster"]["nodes"] == 0 and {"jobs", "description"} <= set(missing(qos))
    text = (EXPORTS / "sdiag.txt").read_text()
    scheduler = check("--sdiag", EXPORTS / "sdiag.txt")["scheduler"]
    assert scheduler["reports"] == text.count("sdiag output at")
    assert scheduler["last_report"]["jobs_submitted"] == int(re.findall(r"Jobs submitted: +(\d+)", text)[-1])


def test_jobs_are_counted_as_they_are_stored(write):
    rows = [
        job(1, 10, 20, nodes="n[1-2]"),
        job(2, 4000, None, eligible=100, user="bo", nodes="n[2-3]", state="RUNNING"),
        job(3, 50, 50, nodes="None assigned", state="CANCELLED by 7"),
        job(4, None, None, nodes="None assigned", partition="work,long", state="PENDING"),
    ]
    result = check("--sacct", write("jobs", HEADER + "".join(rows)))
    expected = {"rows": 4, "with_nodes": 2, "running": 1, "pending": 1, "nodes": 3, "partitions": 2, "users": 2}
    expected |= {"total_wait": 3910, "longest_wait": 3900, "waits_of_an_hour": 1, "eligible_after_submit": 1}
    assert {key: result["jobs"][key] for key in expected} == expected
    assert {"description", "submit_lines", "priorities", "tres"} <= set(missing(result))
    assert result["self_audit"] is None, "with nothing to test against, no start may count as passed"


def test_the_self_audit_names_failed_starts_by_partition(write):
    rows = [job(1, 10, 500), job(2, 100, 500), job(3, 100, 500, nodes="n9"), job(4, 9, 99, "n2", partition="short")]
    conf = write("slurm.conf", f"SelectType=select/cons_tres\n{NODES}{PARTITION}PartitionName=short Nodes=n2\n")
    options = ["--sacct", write("jobs", HEADER + "".join(rows)), "--slurm-conf", conf]
    audit = check(*options)["self_audit"]
    scores = {row["name"]: (row["starts"], row["failures"], row["poor"]) for row in audit["by_partition"]}
    assert scores == {"work": (3, 2, True), "short": (1, 0, False)}
    faults = {row["fault"]: [(each["job_id"], each["node"]) for each in row["examples"]] for row in audit["faults"]}
    assert faults == {"node_overfilled": [("2", "n1")], "unknown_node": [("3", "n9")]}
    text = run_swhy("check", *options).stdout
    assert "2 of 4 starts pass (50%)" in text and "job 3 in work on n9" in text


def test_a_database_shows_its_release_tables_and_a_clean_audit(served):
    result = check(*served("limits").options)
    ((rows,),) = served("limits").sql(f"SELECT COUNT(*) FROM {result['cluster']['name']}_assoc_table")
    assert result["release"] == "22.05" and result["tables"]["associations"]["rows"] == int(rows)
    assert result["tables"]["jobs"]["first"] < result["tables"]["jobs"]["last"]
    assert result["self_audit"]["starts"] > 0 and result["self_audit"]["failures"] == 0
    assert not {"old_events", "old_transactions", "enforcement", "description"} & set(missing(result))
    assert "TrackSlurmctldDown" in missing(result)["controller_outages"]["remedy"]


def test_tables_purged_to_different_dates_are_noticed(served_copy):
    copy = served_copy("limits")
    cluster = copy.recording.cluster
    copy.sql(f"UPDATE {cluster}_job_table SET time_submit = time_submit - 30 * 86400 ORDER BY job_db_inx LIMIT 1")
    found = missing(check(*copy.options))
    assert "PurgeTXNAfter" in found["old_transactions"]["remedy"]
    assert "PurgeEventAfter" in found["old_events"]["remedy"]


@pytest.mark.parametrize(
    "key, lacking, supplied",
    [
        ("gpu_tres", "NodeName=g1 Gres=gpu:1", "AccountingStorageTRES=gres/gpu"),
        ("license_tres", "Licenses=solver:3", "AccountingStorageTRES=license/solver"),
        ("job_scripts", "", "AccountingStoreFlags=job_script"),
        ("enforcement", "AccountingStorageEnforce=associations", "AccountingStorageEnforce=limits"),
    ],
)
def test_the_setting_that_is_advised_mends_the_shortfall(write, key, lacking, supplied):
    def found(lines):
        conf = write("slurm.conf", f"ClusterName=elm\n{NODES}{lines}\n{PARTITION}")
        return missing(check("--slurm-conf", conf, "--sacctmgr", EXPORTS / "sacctmgr-qos.txt"))

    assert supplied.split("=")[0] in found(lacking)[key]["remedy"]
    assert key not in found(f"{lacking}\n{supplied}")


@pytest.mark.parametrize("option", ["--sacct", "--input", "--defaults-file", "--slurm-conf", "--scontrol", "--sdiag"])
def test_it_goes_on_after_a_source_that_cannot_be_read(option, tmp_path):
    absent = tmp_path / "absent"
    done = run_swhy("check", "--json", option, absent, "--sdiag", EXPORTS / "sdiag.txt", status=1)
    result = json.loads(done.stdout)
    assert [source["ok"] for source in result["sources"]] == [False, True]
    assert str(absent) in result["sources"][0]["error"] and str(absent) in done.stderr
    assert result["scheduler"]["reports"] > 1


def test_wrong_usage_prints_no_checkup(write):
    assert "say what to check" in error_of("check", status=2)
    done = run_swhy("check", "--sacct", write("jobs", HEADER), "--input", "bundle", status=2)
    assert done.stdout == ""


def test_names_stay_text(write):
    conf = write("slurm.conf", f"{NODES}PartitionName=\x1b[2J\udcff\u202e Nodes=n1\n")
    for form in ([], ["--json"]):
        assert not re.search("[\x1b\u202e]", run_swhy("check", "--slurm-conf", conf, *form).stdout)


def test_anonymize_hides_paths_too(bundle):
    folder = bundle("limits")
    assert str(folder) in re.sub(r"\n +", "", run_swhy("check", "--input", folder).stdout)
    assert folder.parent.name not in run_swhy("check", "--input", folder, "--anonymize", "--json").stdout
