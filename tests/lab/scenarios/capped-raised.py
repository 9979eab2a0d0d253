"""The workload of `capped`, with the same seed, where the genomics account has GrpTRES=cpu=320 from the
beginning. The pair shows what raising one limit really does to waiting: `capped` becomes this recording
with --with-limit 'account=genomics GrpTRES=cpu=320'. There is no truth.csv."""

import runpy
from dataclasses import replace
from pathlib import Path

CAPPED = runpy.run_path(str(Path(__file__).with_name("capped.py")))

CLUSTER = replace(
    CAPPED["CLUSTER"], accounts={**CAPPED["CLUSTER"].accounts, "genomics": "Fairshare=40 GrpTRES=cpu=320"}
)
play = CAPPED["play"]
