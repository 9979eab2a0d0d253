/* The forms in which people ask for resources. */
#ifndef SWHY_BENCH_REQUESTS_H
#define SWHY_BENCH_REQUESTS_H

#include "tests/bench/generator/world.h"

/* Each sets the need and the name of a submission that has its partition, and extends its line. */
typedef void request_form(struct world *world, struct submission *submission);

request_form request_threads;       /* -c 8 --mem=16G, at times with -w or -x */
request_form request_serial;        /* one or two CPUs, at times with no word on memory */
request_form request_parallel;      /* -N4 --ntasks-per-node=64, -N2 -n64, -n96 */
request_form request_gpus;          /* --gres=gpu:1, --gpus=2, -N2 --gpus=8 */
request_form request_much_memory;   /* --mem=750G */
request_form request_excess_memory; /* more than any node of the partition has */

/* One task with exactly these CPUs and MiB. */
void request_task(struct submission *submission, int cpus, int memory);

#endif
