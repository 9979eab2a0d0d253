#!/usr/bin/env bash
# Audits a long history as a job array: one period in each task, all into one store.
#
#   sbatch --array=0-259%4 audit-array.sbatch 2022-01-03 week \
#       --defaults-file ~/.my.cnf --store service=swhy --out 'reports/%G-W%V'
#
# Task N takes the Nth day, week or month from the first date; the other arguments go to
# `swhy report`. The %4 lets only four tasks read the accounting database at a time. A task that
# failed can be run again, as in --array=17: it replaces its own period and no other.
#
# Everybody can see a job's arguments, so keep the store's password in ~/.pgpass. Tasks must agree
# on the time zone: export TZ if the nodes do not. SWHY names the program if it is not on the PATH.
#
#SBATCH --job-name=swhy-audit
#SBATCH --array=0-12%4
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=30
set -euo pipefail

if [[ ! ${1:-} =~ ^[0-9]{4}-[0-9]{2}-[0-9]{2}$ || ! ${2:-} =~ ^(day|week|month)$ ||
    -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch --array=0-LAST%4 audit-array.sbatch YYYY-MM-DD day|week|month OPTION..." >&2
    exit 2
fi
first=$1 unit=$2
shift 2

# Only dates are added here, so a change of the clocks moves no boundary off midnight.
start=$(date -u -d "$first +$SLURM_ARRAY_TASK_ID $unit" +%F)
end=$(date -u -d "$first +$((SLURM_ARRAY_TASK_ID + 1)) $unit" +%F)

exec "${SWHY:-swhy}" report -S "$start" -E "$end" --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
