#include "audit/model/reasons.h"
#include "audit/model/slurm_text.h"
#include "tests/bench/generator/writers.h"

#include <inttypes.h>

static const char *const state_names[] = {
    [JOB_PENDING] = "PENDING",     [JOB_RUNNING] = "RUNNING", [JOB_COMPLETED] = "COMPLETED",
    [JOB_CANCELLED] = "CANCELLED", [JOB_TIMEOUT] = "TIMEOUT", [JOB_PREEMPTED] = "PREEMPTED",
};

/* Each of these ends its cell. */
static void put_time(FILE *out, int64_t time)
{
    if (time)
        fprintf(out, "%" PRId64 "|", time);
    else
        fputs("Unknown|", out);
}

static void put_tres(const struct world *world, FILE *out, text_id tres)
{
    static const char *const names[] = {
        [TRES_CPU] = "cpu", [TRES_MEM] = "mem", [TRES_NODE] = "node", [TRES_BILLING] = "billing"};
    const char *cursor = world_text(world, tres), *comma = "";
    uint32_t id;
    for (int64_t count; tres_next(&cursor, &id, &count); comma = ",")
        fprintf(out, "%s%s=%" PRId64 "%s", comma, id == TRES_GPU ? "gres/gpu" : names[id], count,
                id == TRES_MEM ? "M" : "");
    fputc('|', out);
}

static void put_job_id(const struct world *world, FILE *out, const struct job_record *job)
{
    if (job->array_tasks && job->array_throttle)
        fprintf(out, "%u_[%s%%%u]|", job->array_job_id, world_text(world, job->array_tasks),
                job->array_throttle);
    else if (job->array_tasks)
        fprintf(out, "%u_[%s]|", job->array_job_id, world_text(world, job->array_tasks));
    else if (job->array_job_id)
        fprintf(out, "%u_%u|", job->array_job_id, job->array_task_id);
    else
        fprintf(out, "%u|", job->job_id);
}

static void put_job(const struct world *world, FILE *out, const struct job_record *job,
                    const struct submission *origin)
{
    put_job_id(world, out, job);
    fprintf(out, "%u|%s|%s|%s|%s|%u|normal|%u|%s|||%u|%s|%s|%s|", job->job_id, world->cluster->name,
            world_text(world, job->name), world_text(world, job->user),
            world_text(world, job->account), job->assoc_id, job->qos_id,
            world_text(world, job->partition), job->priority, state_names[job->state],
            reason_name(job->reason),
            !job->start                            ? ""
            : job->flags & JOB_STARTED_BY_BACKFILL ? "SchedBackfill"
                                                   : "SchedMain");
    put_time(out, job->submit);
    put_time(out, job->eligible);
    put_time(out, job->start);
    put_time(out, job->end);
    fprintf(out, "00:00:00|%u|%u|%" PRId64 "M|", job->time_limit, job->cpus_req,
            tres_count(world_text(world, job->tres_req), TRES_MEM));
    put_tres(world, out, job->tres_req);
    put_tres(world, out, job->tres_alloc);
    fprintf(out, "%s||%s\n", job->nodelist ? world_text(world, job->nodelist) : "None assigned",
            origin->line->str);
}

void listing_write_jobs(const struct world *world, FILE *out)
{
    fputs("JobID|JobIDRaw|Cluster|JobName|User|Account|AssocID|QOS|QOSRAW|Partition|Reservation|"
          "ReservationId|Priority|State|Reason|Flags|Submit|Eligible|Start|End|Suspended|"
          "TimelimitRaw|ReqCPUS|ReqMem|ReqTRES|AllocTRES|NodeList|Constraints|SubmitLine\n",
          out);
    for (guint i = 0; i < world->records->jobs->len; i++) {
        const struct job_record *job = records_job(world->records, i);
        if (!job->end || job->end >= world->window.start)
            put_job(world, out, job, world->origins->pdata[i]);
    }
}

void listing_write_assocs(const struct world *world, FILE *out)
{
    fputs("Cluster|Account|User|Partition|Par Name|ID|GrpTRES|Share\n", out);
    ARRAY_FOREACH (const struct assoc_record, assoc, world->records->assocs) {
        fprintf(out, "%s|%s|%s||%s|%u|", world->cluster->name, world_text(world, assoc->account),
                world_text(world, assoc->user), world_text(world, assoc->parent_account),
                assoc->id);
        put_tres(world, out, assoc->policy.fields[POLICY_GRP_TRES]);
        fputs("1\n", out);
    }
}

void listing_write_qos(const struct world *world, FILE *out)
{
    fputs("Name|ID|Priority|MaxTRESPU|UsageFactor\n", out);
    ARRAY_FOREACH (const struct qos_record, qos, world->records->qos) {
        fprintf(out, "%s|%u|0|", world_text(world, qos->name), qos->id);
        put_tres(world, out, qos->policy.fields[POLICY_MAX_TRES_PER_USER]);
        fputs("1.000000\n", out);
    }
}

void listing_write_events(const struct world *world, FILE *out)
{
    fputs("Cluster|NodeName|TimeStart|TimeEnd|State|Reason\n", out);
    ARRAY_FOREACH (const struct event_record, event, world->records->events) {
        fprintf(out, "%s|%s|", world->cluster->name, world_text(world, event->node));
        put_time(out, event->start);
        put_time(out, event->end);
        fprintf(out, "%s|%s\n", event->node ? "DRAIN" : "", world_text(world, event->reason));
    }
}

void listing_write_reservations(const struct world *world, FILE *out)
{
    fputs("Cluster|Name|ID|TRES|TimeStart|TimeEnd|Flags|NodeName\n", out);
    ARRAY_FOREACH (const struct reservation_record, reservation, world->records->reservations) {
        fprintf(out, "%s|%s|%u|", world->cluster->name, world_text(world, reservation->name),
                reservation->id);
        put_tres(world, out, reservation->tres);
        put_time(out, reservation->start);
        put_time(out, reservation->end);
        fprintf(out, "MAINT|%s\n", world_text(world, reservation->nodelist));
    }
}
