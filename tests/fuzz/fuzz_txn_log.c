#include "audit/input/txn_log.h"
#include "tests/fuzz/fuzz.h"

/* The input is a transaction's name and, after a line break, its info. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const unsigned actions[] = {
        TXN_ADD_ASSOC,  TXN_ADD_CLUSTER, TXN_MODIFY_ASSOC, TXN_MODIFY_CLUSTER, TXN_ADD_QOS,
        TXN_MODIFY_QOS, TXN_REMOVE_QOS,  TXN_REMOVE_ASSOC, TXN_REMOVE_USER,    TXN_REMOVE_ACCOUNT};
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
    struct records *records = records_create();
    text_id name = records->cluster_name = texts_add(records->texts, "a");
    struct qos_record qos = {.id = 3, .name = name};
    struct assoc_record assoc = {.id = 8, .user = name, .account = name};
    g_array_append_val(records->qos, qos);
    g_array_append_val(records->assocs, assoc);
    for (size_t i = 0; parts[0] && i < G_N_ELEMENTS(actions); i++)
        txn_log_add(records, 1, actions[i], parts[0], parts[1]);
    records_destroy(records);
    return 0;
}
