#include "reports/trend/csv.h"

#include "reports/csv_writer.h"

#define WAITS_COLUMNS "started,cancelled,still_waiting,wait_p50,wait_p90,wait_p99"

enum { SHARE_DECIMALS = 4 };

/* One cluster's part of a file. */
struct sheet {
    struct csv_writer *writer;
    const struct trend_cluster *cluster;
    enum book book;
};

static void begin_row(const struct sheet *sheet, const struct trend_period *period)
{
    csv_writer_text(sheet->writer, sheet->cluster->name);
    csv_writer_text(sheet->writer, period->label.text);
}

static void put_known(struct csv_writer *writer, bool known, uint64_t number)
{
    if (known)
        csv_writer_uint(writer, number);
    else
        csv_writer_empty(writer);
}

static void put_share(struct csv_writer *writer, const struct ledger *ledger,
                      enum resource resource, double share)
{
    if (ledger_total(ledger, resource))
        csv_writer_real(writer, share, SHARE_DECIMALS);
    else
        csv_writer_empty(writer);
}

static void put_waits(struct csv_writer *writer, bool known, const struct trend_waits *waits)
{
    for (int outcome = 0; outcome < OUTCOMES; outcome++)
        put_known(writer, known, waits->jobs[outcome]);
    for (int i = 0; i < PERCENTILES; i++)
        put_known(writer, waits->all_jobs > 0, (uint64_t)waits->percentiles[i]);
}

static void put_capacity(struct csv_writer *writer, const struct trend_period *period)
{
    const struct ledger *ledger = &period->capacity;
    put_known(writer, period->sized > 0, (uint64_t)ledger_total(ledger, RESOURCE_CPU));
    for (enum band band = 0; band < BANDS; band++)
        put_share(writer, ledger, RESOURCE_CPU, ledger_share(ledger, RESOURCE_CPU, band));
    put_share(writer, ledger, RESOURCE_CPU, ledger_idle_while_waiting(ledger, RESOURCE_CPU));
    for (enum resource resource = RESOURCE_MEM; resource < RESOURCES; resource++)
        put_share(writer, ledger, resource, ledger_share(ledger, resource, BAND_USED));
}

static char *period_columns(void)
{
    GString *names = g_string_new("start,end,covered_seconds,cpu_seconds");
    for (enum band band = 0; band < BANDS; band++)
        g_string_append_printf(names, ",cpu_%s", band_name(band));
    g_string_append(names, ",idle_while_waiting,mem_used,gpu_used,wait_seconds");
    for (enum cause cause = 0; cause < CAUSES; cause++)
        g_string_append_printf(names, ",%s_seconds", cause_name(cause));
    g_string_append(names, "," WAITS_COLUMNS ",scarce_resource,scarce_group,changes");
    return g_strdelimit(g_string_free(names, FALSE), " ", '_');
}

static void put_periods(const struct sheet *sheet)
{
    struct csv_writer *writer = sheet->writer;
    ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods) {
        bool known = period->covered > 0;
        begin_row(sheet, period);
        csv_writer_time(writer, period->period.start);
        csv_writer_time(writer, period->period.end);
        csv_writer_int(writer, period->covered);
        put_capacity(writer, period);
        put_known(writer, known, waited_total(period->by_cause).seconds);
        for (int cause = 0; cause < CAUSES; cause++)
            put_known(writer, known, period->by_cause[cause].seconds);
        put_waits(writer, known, &period->waits);
        csv_writer_text(writer, period->scarce_resource);
        csv_writer_text(writer, period->scarce_group);
        csv_writer_text(writer, period->changes->str);
        csv_writer_end_row(writer);
    }
}

static void put_partitions(const struct sheet *sheet)
{
    ARRAY_FOREACH (const struct trend_period, period, sheet->cluster->periods) {
        ARRAY_FOREACH (const struct trend_waits, waits, period->partitions) {
            begin_row(sheet, period);
            csv_writer_text(sheet->writer, waits->partition);
            csv_writer_text(sheet->writer, waits->preemptible ? "yes" : "no");
            put_waits(sheet->writer, true, waits);
            csv_writer_end_row(sheet->writer);
        }
    }
}

static void put_sums(const struct sheet *sheet)
{
    const struct book_form *form = &book_forms[sheet->book];
    ARRAY_FOREACH (const struct posting, sum, sheet->cluster->sums->postings) {
        if (sum->book != sheet->book)
            continue;
        begin_row(sheet, trend_period_at(sheet->cluster, sum->period.start));
        for (int key = 0; key < form->keys; key++)
            csv_writer_text(sheet->writer, sum->keys[key]);
        for (int i = 0; i < form->amounts; i++)
            csv_writer_int(sheet->writer, sum->amounts[i]);
        csv_writer_end_row(sheet->writer);
    }
}

static void put_changes(const struct sheet *sheet)
{
    ARRAY_FOREACH (const struct recap_change, change, sheet->cluster->changes) {
        begin_row(sheet, trend_period_at(sheet->cluster, change->time));
        csv_writer_time(sheet->writer, change->time);
        csv_writer_text(sheet->writer, change->kind);
        csv_writer_text(sheet->writer, change->text);
        csv_writer_end_row(sheet->writer);
    }
}

struct file {
    const char *name, *columns;
    void (*put)(const struct sheet *sheet);
    enum book book; /* for put_sums() */
};

static void put_file(struct csv_writer *writer, const struct trend *trend, const struct file *file)
{
    g_autofree char *header = g_strconcat("cluster,period,", file->columns, NULL);
    csv_writer_header(writer, header);
    for (guint i = 0; i < trend->clusters->len; i++)
        file->put(&(struct sheet){writer, trend->clusters->pdata[i], file->book});
}

static bool write_file(const struct trend *trend, const char *folder, const struct file *file,
                       GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, file->name);
    struct csv_writer *writer = csv_writer_open(path, error);
    if (writer)
        put_file(writer, trend, file);
    return writer && csv_writer_close(writer, error);
}

bool trend_csv_write(const struct trend *trend, const char *folder, GError **error)
{
    g_autofree char *columns = period_columns();
    const struct file files[] = {
        {"trend", columns, .put = put_periods},
        {"waits", "partition,preemptible," WAITS_COLUMNS, .put = put_partitions},
        {"changes", "time,kind,text", .put = put_changes},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(files); i++)
        ok = write_file(trend, folder, &files[i], error);
    for (enum book book = 0; ok && book < BOOKS; book++) {
        struct file sums = {book_forms[book].name, book_forms[book].columns, put_sums, book};
        ok = book == BOOK_WAITS || write_file(trend, folder, &sums, error);
    }
    return ok;
}

void trend_csv_print(FILE *stream, const struct trend *trend)
{
    g_autofree char *columns = period_columns();
    struct csv_writer *writer = csv_writer_create();
    put_file(writer, trend, &(struct file){.columns = columns, .put = put_periods});
    fputs(csv_writer_bytes(writer), stream);
    csv_writer_close(writer, NULL);
}
