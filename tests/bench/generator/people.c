#include "tests/bench/generator/people.h"

#include <string.h>

static const struct department {
    const char *name;
    int cpu_cap; /* for each unit of the cluster's size */
} departments[] = {
    {"astronomy", 0}, {"biology", 1536}, {"chemistry", 0}, {"climate", 0},
    {"computing", 0}, {"economics", 0},  {"materials", 0}, {"physics", 0},
};

enum { GROUP_CPU_CAP = 4096, GPUS_PER_USER = 16 };

static struct policy policy_with(struct world *world, enum policy_field field, int tres, int cap)
{
    struct policy policy = {.modified = world->span.start - 90 * DAY};
    g_autofree char *limit = cap ? g_strdup_printf("%d=%d", tres, cap) : NULL;
    policy.fields[field] = texts_add(world->records->texts, limit);
    return policy;
}

static int add(struct world *world, int parent, const char *name, bool is_user, int cpu_cap)
{
    struct records *records = world->records;
    text_id own = texts_add(records->texts, name);
    text_id above = parent == NONE ? 0 : world_assoc_record(world, parent)->account;
    struct association association = {
        .parent = parent,
        .cpu_cap = cpu_cap,
        .fair_share = world_between(world, 1, (int)world->cluster->priority.weight_fairshare),
    };
    struct assoc_record record = {
        .id = records->assocs->len + 1,
        .user = is_user ? own : 0,
        .account = is_user ? above : own,
        .parent_account = is_user ? 0 : above,
        .policy = policy_with(world, POLICY_GRP_TRES, TRES_CPU, cpu_cap),
    };
    record.policy.fields[POLICY_SHARES] = texts_add(records->texts, "1");
    g_array_append_val(world->associations, association);
    g_array_append_val(records->assocs, record);
    for (int at = parent; at != NONE; at = world_association(world, at)->parent)
        world_association(world, at)->descendants++;
    return (int)record.id - 1;
}

static void add_department(struct world *world, const struct department *department, int *users)
{
    const struct shape *shape = world->shape;
    int parent = add(world, 0, department->name, false, department->cpu_cap * shape->size);
    for (int g = 1; g <= shape->groups; g++) {
        g_autofree char *account = g_strdup_printf("%s%d", department->name, g);
        int group = add(world, parent, account, false, GROUP_CPU_CAP);
        for (int m = 0; m < shape->members; m++) {
            g_autofree char *user = g_strdup_printf("user%03d", ++*users);
            add(world, group, user, true, 0);
        }
    }
}

void people_create(struct world *world)
{
    int users = 0;
    add(world, NONE, "root", false, 0);
    for (size_t d = 0; d < G_N_ELEMENTS(departments); d++)
        add_department(world, &departments[d], &users);
    world->gpus_per_user = GPUS_PER_USER * world->shape->size;
    struct qos_record normal = {
        QOS_NORMAL, texts_add(world->records->texts, "normal"),
        policy_with(world, POLICY_MAX_TRES_PER_USER, TRES_GPU, world->gpus_per_user)};
    g_array_append_val(world->records->qos, normal);
}

/* Below `count`, and low more often than high. */
static int skewed(struct world *world, int count)
{
    double draw = g_rand_double(world->random);
    return (int)(draw * draw * count);
}

int people_pick(struct world *world, const char *department)
{
    int d = world_between(world, 0, G_N_ELEMENTS(departments) - 1);
    for (int i = 0; department && i < (int)G_N_ELEMENTS(departments); i++)
        if (strcmp(departments[i].name, department) == 0)
            d = i;
    int group_size = 1 + world->shape->members;
    int first_group = 2 + d * (1 + world->shape->groups * group_size);
    int group = first_group + skewed(world, world->shape->groups) * group_size;
    return group + 1 + skewed(world, world->shape->members);
}
