#include "audit/input/slurm_conf.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/text_files.h"

/* Form feeds divide the input among the files. Without slashes, no Include leaves their folder. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"slurm.conf", "gres.conf", "topology.conf",
                                        "topology.yaml"};
    g_autofree char *text = g_strdelimit(fuzz_text(data, size), "/", '_');
    g_auto(GStrv) parts = g_strsplit(text, "\f", G_N_ELEMENTS(names));
    const char *path = text_files_write(names[0], *parts ? *parts : "");
    for (size_t i = 1; i < G_N_ELEMENTS(names) && i < g_strv_length(parts); i++)
        text_files_write(names[i], parts[i]);
    g_autoptr(GError) error = NULL;
    struct cluster *cluster = slurm_conf_read(path, NULL, &error);
    g_assert(!cluster != !error);
    cluster_destroy(cluster);
    text_files_remove(NULL);
    return 0;
}
