#include "reports/recap_json.h"

#include "audit/model/figure.h"
#include "audit/model/slurm_text.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

#define FORMAT_NAME "swhy report"

/* Low enough that the classes of a ledger can be summed. */
#define LARGEST_NUMBER (INT64_C(1) << 58)

enum form_kind { TEXT, FLAG, WHOLE, REAL, TIME, BINS, OBJECT, NAMED, LIST };

/* How a C value is spelled. One description serves both writing and reading. */
struct form {
    enum form_kind kind;
    size_t size;
    const struct field *fields; /* of an OBJECT; ends in {0} */
    const struct form *item;    /* of a NAMED array or a LIST */
    const char *(*name)(unsigned index);
};

struct field {
    const char *name;
    size_t offset;
    const struct form *form;
};

#define FIELD(type, member, form)                                                                  \
    {                                                                                              \
#member, offsetof(struct type, member), &(form)                                            \
    }
#define OBJECT_OF(type, ...)                                                                       \
    {                                                                                              \
        OBJECT, sizeof(struct type), .fields = (const struct field[])                              \
        {                                                                                          \
            __VA_ARGS__,                                                                           \
            {                                                                                      \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static const struct form text = {TEXT, .size = sizeof(char *)};
static const struct form flag = {FLAG, .size = sizeof(bool)};
static const struct form whole = {WHOLE, .size = sizeof(int64_t)};
static const struct form real = {REAL, .size = sizeof(double)};
static const struct form moment = {TIME, .size = sizeof(int64_t)};
static const struct form bins = {BINS, .size = sizeof(uint64_t[HISTOGRAM_BINS])};

static const struct form period =
    OBJECT_OF(period, FIELD(period, start, moment), FIELD(period, end, moment));
static const struct form waited =
    OBJECT_OF(waited, FIELD(waited, seconds, whole), FIELD(waited, cpu_seconds, whole),
              FIELD(waited, gpu_seconds, whole));

static const struct form by_resource = {NAMED, sizeof(int64_t[RESOURCES]), NULL, &whole,
                                        resource_name};
static const struct form by_class = {NAMED, sizeof(int64_t[CLASSES]), NULL, &whole,
                                     capacity_class_name};
static const struct form ledger = {NAMED, sizeof(struct ledger), NULL, &by_class, resource_name};
static const struct form by_cause = {NAMED, sizeof(struct waited[CAUSES]), NULL, &waited,
                                     cause_name};
static const struct form by_remedy = {NAMED, sizeof(struct waited[REMEDIES]), NULL, &waited,
                                      remedy_name};
static const struct form histogram = {NAMED, sizeof(struct histogram), NULL, &bins, outcome_name};

/* clang-format off */
static const struct form totals = OBJECT_OF(waiting_totals,
    FIELD(waiting_totals, all, whole), FIELD(waiting_totals, inferred, whole),
    FIELD(waiting_totals, findings, whole), FIELD(waiting_totals, listed, whole));

static const struct form group = OBJECT_OF(recap_group,
    FIELD(recap_group, name, text), FIELD(recap_group, gpu_type, text),
    FIELD(recap_group, nodes, whole), FIELD(recap_group, size, by_resource),
    FIELD(recap_group, capacity, ledger), FIELD(recap_group, short_of, by_resource));

static const struct form partition = OBJECT_OF(recap_partition,
    FIELD(recap_partition, name, text), FIELD(recap_partition, preemptible, flag),
    FIELD(recap_partition, users, whole), FIELD(recap_partition, by_cause, by_cause),
    FIELD(recap_partition, waits, histogram));

static const struct form action = OBJECT_OF(action,
    FIELD(action, key, text), FIELD(action, kind, text), FIELD(action, cause, text),
    FIELD(action, blocker, text), FIELD(action, problem, text), FIELD(action, step, text),
    FIELD(action, advice, text), FIELD(action, example, text), FIELD(action, expected, flag),
    FIELD(action, minor, flag), FIELD(action, weight, whole), FIELD(action, idle, by_resource),
    FIELD(action, waited, waited), FIELD(action, jobs, whole), FIELD(action, users, whole),
    FIELD(action, since, moment), FIELD(action, periods, whole));

static const struct form limit = OBJECT_OF(recap_limit,
    FIELD(recap_limit, owner, text), FIELD(recap_limit, name, text),
    FIELD(recap_limit, value, text));

static const struct form change = OBJECT_OF(recap_change,
    FIELD(recap_change, time, moment), FIELD(recap_change, kind, text),
    FIELD(recap_change, text, text));

static const struct form earlier = OBJECT_OF(recap_earlier,
    FIELD(recap_earlier, window, period), FIELD(recap_earlier, idle_while_waiting, real));

#define LIST_OF(each) ((const struct form){LIST, .item = &(each)})

static const struct form everything = OBJECT_OF(recap,
    FIELD(recap, cluster, text), FIELD(recap, window, period), FIELD(recap, scope, text),
    FIELD(recap, anonymized, flag), FIELD(recap, knows_idle, flag), FIELD(recap, stale, flag),
    FIELD(recap, purged, flag), FIELD(recap, incomplete, flag),
    FIELD(recap, jobs, whole), FIELD(recap, users, whole), FIELD(recap, impossible_jobs, whole),
    FIELD(recap, starts, whole), FIELD(recap, failed_starts, whole), FIELD(recap, totals, totals),
    FIELD(recap, by_cause, by_cause), FIELD(recap, by_remedy, by_remedy),
    FIELD(recap, capacity, ledger), FIELD(recap, scarce_resource, text),
    FIELD(recap, scarce_group, text), FIELD(recap, actions, LIST_OF(action)),
    FIELD(recap, groups, LIST_OF(group)), FIELD(recap, partitions, LIST_OF(partition)),
    FIELD(recap, limits, LIST_OF(limit)), FIELD(recap, changes, LIST_OF(change)),
    FIELD(recap, earlier, LIST_OF(earlier)));
/* clang-format on */

static bool is_zero(const char *value, size_t size)
{
    while (size && !value[size - 1])
        size--;
    return !size;
}

static json_t *write_bins(const uint64_t *jobs)
{
    json_t *object = json_object();
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        char start[24];
        g_snprintf(start, sizeof start, "%" G_GINT64_FORMAT, histogram_bin_start(bin));
        if (jobs[bin])
            json_object_set_new(object, start, json_integer((json_int_t)jobs[bin]));
    }
    return object;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the forms above */
static json_t *write_value(const struct form *form, const void *value)
{
    const char *bytes = value;
    switch (form->kind) {
    case TEXT:
        return json_string(*(const char *const *)value);
    case FLAG:
        return json_boolean(*(const bool *)value);
    case WHOLE:
        return json_integer(*(const int64_t *)value);
    case REAL:
        return json_real(*(const double *)value);
    case TIME:
        return json_string(figure_time(*(const int64_t *)value, "%FT%T%:z").text);
    case BINS:
        return write_bins(value);
    default:
        break;
    }
    json_t *json = form->kind == LIST ? json_array() : json_object();
    for (const struct field *field = form->fields; field && field->name; field++)
        json_object_set_new(json, field->name, write_value(field->form, bytes + field->offset));
    for (unsigned i = 0; form->kind == NAMED && i < form->size / form->item->size; i++)
        if (!is_zero(bytes + i * form->item->size, form->item->size))
            json_object_set_new(json, form->name(i),
                                write_value(form->item, bytes + i * form->item->size));
    const GArray *list = form->kind == LIST ? *(GArray *const *)value : NULL;
    for (size_t i = 0; list && i < list->len; i++)
        json_array_append_new(json, write_value(form->item, list->data + i * form->item->size));
    return json;
}

static json_t *write_headline(const struct recap *recap)
{
    struct histogram waits = recap_waits(recap);
    const struct ledger *capacity = &recap->capacity;
    json_t *headline =
        json_pack("{sIsIsI}", "things_to_fix", (json_int_t)recap_things_to_fix(recap), "wait_p50",
                  (json_int_t)histogram_percentile(&waits, 50), "wait_p90",
                  (json_int_t)histogram_percentile(&waits, 90));
    const struct {
        const char *name;
        enum resource resource;
        double share;
    } shares[] = {
        {"idle_while_waiting", RESOURCE_CPU, ledger_idle_while_waiting(capacity, RESOURCE_CPU)},
        {"cpu_used", RESOURCE_CPU, ledger_share(capacity, RESOURCE_CPU, BAND_USED)},
        {"gpu_used", RESOURCE_GPU, ledger_share(capacity, RESOURCE_GPU, BAND_USED)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        json_object_set_new(headline, shares[i].name,
                            ledger_total(capacity, shares[i].resource) ? json_real(shares[i].share)
                                                                       : json_null());
    return headline;
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

GString *recap_json_format(const struct recap *recap)
{
    json_t *root = json_pack("{sssiso}", "format", FORMAT_NAME, "version", RECAP_FORMAT_VERSION,
                             "headline", write_headline(recap));
    json_t *rest = write_value(&everything, recap);
    GString *out = g_string_new(NULL);
    json_object_update(root, rest);
    json_dump_callback(root, append_bytes, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    json_decref(rest);
    json_decref(root);
    return g_string_append_c(out, '\n');
}

struct reading {
    struct recap *recap;
    const char *member; /* the one at fault, once reading has failed */
};

static bool read_whole(json_t *json, int64_t *number)
{
    *number = json_integer_value(json);
    return json_is_integer(json) && *number >= 0 && *number <= LARGEST_NUMBER;
}

static bool read_time(json_t *json, int64_t *time)
{
    g_autoptr(GDateTime) parsed =
        json_is_string(json) ? g_date_time_new_from_iso8601(json_string_value(json), NULL) : NULL;
    *time = parsed ? g_date_time_to_unix(parsed) : 0;
    return parsed != NULL;
}

static bool read_bins(json_t *json, int64_t *jobs)
{
    const char *key = NULL;
    json_t *count = NULL;
    json_object_foreach(json, key, count)
    {
        /* Not g_ascii_string_to_unsigned(), which can fail when threads first call it together. */
        const char *rest = key;
        uint64_t start = 0;
        if (!digits_read(&rest, &start) || *rest || start > UINT32_MAX ||
            histogram_bin_start(histogram_bin((uint32_t)start)) != (int64_t)start ||
            !read_whole(count, &jobs[histogram_bin((uint32_t)start)]))
            return false;
    }
    return json_is_object(json);
}

static bool read_value(struct reading *reading, const struct form *form, json_t *json, void *value);

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_members(struct reading *reading, const struct form *form, json_t *json,
                         char *bytes)
{
    if (!json_is_object(json))
        return false;
    for (const struct field *field = form->fields; field && field->name; field++) {
        reading->member = field->name;
        if (!read_value(reading, field->form, json_object_get(json, field->name),
                        bytes + field->offset))
            return false;
    }
    for (unsigned i = 0; form->kind == NAMED && i < form->size / form->item->size; i++) {
        json_t *item = json_object_get(json, form->name(i));
        if (item && !read_value(reading, form->item, item, bytes + i * form->item->size))
            return false;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_list(struct reading *reading, const struct form *item, json_t *json, GArray *list)
{
    for (size_t i = 0; i < json_array_size(json); i++) {
        g_array_set_size(list, list->len + 1);
        if (!read_value(reading, item, json_array_get(json, i), list->data + i * item->size))
            return false;
    }
    return json_is_array(json);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_value(struct reading *reading, const struct form *form, json_t *json, void *value)
{
    switch (form->kind) {
    case TEXT:
        if (json_is_string(json))
            *(const char **)value = recap_text(reading->recap, "%s", json_string_value(json));
        return json_is_string(json);
    case FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case WHOLE:
        return read_whole(json, value);
    case REAL:
        *(double *)value = json_number_value(json);
        return json_is_number(json);
    case TIME:
        return read_time(json, value);
    case BINS:
        return read_bins(json, value);
    case LIST:
        return read_list(reading, form->item, json, *(GArray **)value);
    default:
        return read_members(reading, form, json, value);
    }
}

static bool read_root(struct reading *reading, json_t *root, const char *path, GError **error)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (g_strcmp0(json_string_value(json_object_get(root, "format")), FORMAT_NAME) != 0 ||
        version < 1)
        return set_error(error, "%s was not written by swhy report", path);
    if (version > RECAP_FORMAT_VERSION)
        return set_error(error, "%s has format version %lld, which needs a newer swhy", path,
                         (long long)version);
    if (!read_value(reading, &everything, root, reading->recap))
        return set_error(error, "%s: \"%s\" is missing or malformed", path, reading->member);
    return reading->recap->window.start <= reading->recap->window.end ||
           set_error(error, "%s: the window ends before it starts", path);
}

/* Takes over `root`, which is NULL after a `fault`. */
static struct recap *read_parsed(json_t *root, const json_error_t *fault, const char *name,
                                 GError **error)
{
    struct reading reading = {recap_create(), ""};
    bool ok = root ? read_root(&reading, root, name, error)
                   : set_error(error, "%s:%d: %s", name, fault->line, fault->text);
    json_decref(root);
    if (!ok)
        g_clear_pointer(&reading.recap, recap_destroy);
    return reading.recap;
}

struct recap *recap_json_parse(const char *json, const char *name, GError **error)
{
    json_error_t fault;
    return read_parsed(json_loads(json, JSON_REJECT_DUPLICATES, &fault), &fault, name, error);
}

/* json_loadf() locks the file for each byte, which would be a third of a long trend's time. */
static size_t read_bytes(void *bytes, size_t size, void *file)
{
    return fread(bytes, 1, size, file);
}

struct recap *recap_json_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RECAP_FILE, NULL);
    FILE *file = fopen(path, "re");
    if (!file) {
        set_error(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_load_callback(read_bytes, file, JSON_REJECT_DUPLICATES, &fault);
    fclose(file);
    return read_parsed(root, &fault, path, error);
}
