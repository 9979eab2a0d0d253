/* Assertions on a hand-written story. Each tells its first 10 minutes anew. */
#ifndef SWHY_TESTS_STORY_TEST_H
#define SWHY_TESTS_STORY_TEST_H

#include "audit/infer/self_audit.h"
#include "audit/model/reasons.h"
#include "tests/support/story.h"
#include "tests/support/unit.h"

enum { STORY_LENGTH = 10 * MINUTE };

/* n1 and so on, of 8 CPUs and 8G each, in the partition batch. More of its settings may follow. */
#define NODES(count)                                                                               \
    "NodeName=n[1-" #count "] CPUs=8 RealMemory=8192\nPartitionName=batch Default=YES Nodes=ALL "

#define JOB(story, ...) story_job(story, (struct story_job){__VA_ARGS__})

/* As story_create(). It lasts until the next, or until story_end(), the group's teardown. */
struct story *story_begin(const char *conf, const char *topology);
int story_end(void **state);

/* `job` is its name in the reports. The verdict is spelt as by ruling_describe(), or is "" if the
 * job is not waiting; the plain replay must agree on every job. Results last until the next call.
 */
const char *story_verdict(struct story *story, const char *job, int time);
const char *story_evidence(struct story *story, const char *job, int time);
/* The CPUs that a run holds on each of its nodes, in the order of the nodes: "n1=8 n2=3". */
const char *story_split(struct story *story, uint32_t job_id);

#define assert_verdict(story, job, time, expected)                                                 \
    assert_string_equal(story_verdict(story, job, time), expected)
#define assert_evidence(story, job, time, expected)                                                \
    assert_string_equal(story_evidence(story, job, time), expected)

/* How many starts failed the self-audit in this way. */
int64_t story_faults(struct story *story, enum audit_fault fault);

#endif
