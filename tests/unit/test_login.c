#include "audit/input/database/login.h"
#include "tests/support/text_files.h"
#include "tests/support/unit.h"

static void assert_setting(GHashTable *login, const char *name, const char *value)
{
    const char *found = g_hash_table_lookup(login, name);
    assert_string_equal(found ? found : "(none)", value);
}

TEST(option_files_are_read_as_the_client_reads_them)
{
    g_autofree char *folder =
        g_path_get_dirname(text_files_write("more.cnf", "[swhy]\nuser=reader\nskip-ssl\n"));
    g_autofree char *text = g_strdup_printf("\xef\xbb\xbf[Client]\r\n"
                                            "user = first\r\n"
                                            "host=db1 # the replica\n"
                                            "; port=1\n"
                                            "password=\"a#b\\s\\q\"\n"
                                            "password\n"
                                            "loose_ssl_ca=/ca.pem\n"
                                            "[mysqld]\nport=2\n"
                                            "!includedir %s\n",
                                            folder);
    g_autoptr(GHashTable) login = login_from_option_file(text_files_write("main", text), NULL);
    assert_setting(login, "user", "reader");
    assert_setting(login, "host", "db1");
    assert_setting(login, "password", "a#b \\q");
    assert_setting(login, "ssl-ca", "/ca.pem");
    assert_setting(login, "ssl", "0");
    assert_setting(login, "port", "(none)");
}

TEST(a_file_that_includes_itself_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strconcat("!include ", text_files_write("loop", ""), NULL);
    assert_null(login_from_option_file(text_files_write("loop", text), &error));
    assert_error_says(error, "more than 100 option files");
}

TEST(a_file_without_a_client_group_is_refused)
{
    g_autoptr(GError) error = NULL;
    assert_null(login_from_option_file(text_files_write("bare", "user=a\n"), &error));
    assert_error_says(error, "has no [client] group");
}

TEST(slurmdbd_conf_gives_the_same_settings)
{
    g_autoptr(GHashTable) login = login_from_slurmdbd_conf(
        text_files_write("slurmdbd.conf", "StorageHost=unix:/db.sock\nstorageuser=slurm\n"
                                          "StoragePass=a=b\nStorageLoc=acct\n"
                                          "StorageParameters=SSL_CA=/ca.pem,token_duration=9\n"),
        NULL);
    assert_setting(login, "socket", "/db.sock");
    assert_setting(login, "host", "localhost");
    assert_setting(login, "user", "slurm");
    assert_setting(login, "password", "a=b");
    assert_setting(login, "database", "acct");
    assert_setting(login, "ssl-ca", "/ca.pem");
}

TEST(another_file_is_not_taken_for_slurmdbd_conf)
{
    g_autoptr(GError) error = NULL;
    assert_null(login_from_slurmdbd_conf(text_files_write("slurm.conf", "ClusterName=a"), &error));
    assert_error_says(error, "no Storage settings");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(option_files_are_read_as_the_client_reads_them),
        cmocka_unit_test(a_file_that_includes_itself_is_refused),
        cmocka_unit_test(a_file_without_a_client_group_is_refused),
        cmocka_unit_test(slurmdbd_conf_gives_the_same_settings),
        cmocka_unit_test(another_file_is_not_taken_for_slurmdbd_conf),
    };
    return cmocka_run_group_tests(tests, NULL, text_files_remove);
}
