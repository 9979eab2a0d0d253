#include "audit/model/slurm_text.h"
#include "tests/bench/generator/writers.h"

#include <inttypes.h>

enum { FIRST_UID = 20000 };

/* array_task_str: a bit for each task that has not split off, in hexadecimal. */
static void put_task_mask(FILE *out, const struct submission *origin)
{
    fputs("0x", out);
    for (int low = (origin->tasks - 1) / 4 * 4; low >= 0; low -= 4) {
        unsigned digit = 0;
        for (int bit = 0; bit < 4; bit++)
            digit |= (unsigned)(low + bit >= origin->started && low + bit < origin->tasks) << bit;
        fprintf(out, "%X", digit);
    }
}

static void put_job(const struct world *world, FILE *out, const struct job_record *job,
                    const struct submission *origin)
{
    fprintf(out, "%u\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%" PRIu64 "\t%u\t%u\t%u\t", job->job_id,
            job->array_job_id, job->array_task_id, job->array_throttle, job->assoc_id,
            FIRST_UID + job->assoc_id, job->qos_id, job->priority, job->time_limit, job->cpus_req,
            job->mem_req, job->state, job->reason, job->flags);
    fprintf(out, "%u\t%u\t%u\t%u\t%u\t", job->submit, job->eligible, job->start, job->end,
            job->modified);
    fprintf(
        out, "%s\t%s\t%s\t%s\t%" PRId64 "\t%s\t%s\t%s\t/home/%s\t", world_text(world, job->name),
        world_text(world, job->account), world_text(world, job->partition),
        job->nodelist ? world_text(world, job->nodelist) : "None assigned",
        tres_count(world_text(world, job->tres_alloc), TRES_NODE), world_text(world, job->tres_req),
        world_text(world, job->tres_alloc), origin->line->str, world_text(world, job->user));
    if (job->array_tasks)
        put_task_mask(out, origin);
    else
        fputs("\\N", out);
    fprintf(out, "\t%d\n", job->array_tasks ? origin->tasks - origin->started : 0);
}

void table_write_jobs(const struct world *world, FILE *out)
{
    for (guint i = 0; i < world->records->jobs->len; i++)
        put_job(world, out, records_job(world->records, i), world->origins->pdata[i]);
}

/* Before 23.11 the tree is a nested set: a row's lft and rgt enclose those of all below it. */
void table_write_assocs(const struct world *world, FILE *out)
{
    for (int i = 0; i < (int)world->associations->len; i++) {
        const struct assoc_record *assoc = world_assoc_record(world, i);
        int left = 2 * i + 1;
        for (int at = i; (at = world_association(world, at)->parent) != NONE;)
            left--;
        fprintf(out, "%u\t%" PRId64 "\t%s\t%s\t%s\t%d\t%d\t%s\n", assoc->id, assoc->policy.modified,
                world_text(world, assoc->user), world_text(world, assoc->account),
                world_text(world, assoc->parent_account), left,
                left + 2 * world_association(world, i)->descendants + 1,
                world_text(world, assoc->policy.fields[POLICY_GRP_TRES]));
    }
}

void table_write_qos(const struct world *world, FILE *out)
{
    ARRAY_FOREACH (const struct qos_record, qos, world->records->qos)
        fprintf(out, "%u\t%" PRId64 "\t%s\t%s\n", qos->id, qos->policy.modified,
                world_text(world, qos->name),
                world_text(world, qos->policy.fields[POLICY_MAX_TRES_PER_USER]));
}

void table_write_events(const struct world *world, FILE *out)
{
    ARRAY_FOREACH (const struct event_record, event, world->records->events)
        fprintf(out, "%" PRId64 "\t%" PRId64 "\t%u\t%s\t%s\t%s\t%s\n", event->start, event->end,
                event->state, world_text(world, event->node),
                world_text(world, event->cluster_nodes), world_text(world, event->reason),
                world_text(world, event->tres));
}

void table_write_reservations(const struct world *world, FILE *out)
{
    ARRAY_FOREACH (const struct reservation_record, reservation, world->records->reservations)
        fprintf(out, "%u\t%" PRId64 "\t%" PRId64 "\t%" PRIu64 "\t%s\t%s\t%s\n", reservation->id,
                reservation->start, reservation->end, reservation->flags,
                world_text(world, reservation->name), world_text(world, reservation->nodelist),
                world_text(world, reservation->tres));
}
