/* The store of builds, and the progress line. */
#include "backends/command/builds.h"
#include "measure/progress.h"
#include "measure/scratch.h"
#include "tests/support/unit.h"

#include <unistd.h>

static Build *acquire(Builds *builds, const char *key, bool expect_new)
{
    bool is_new;
    Build *build = builds_acquire(builds, key, &is_new);
    assert_int_equal(is_new, expect_new);
    if (is_new) {
        build->folder = scratch_folder("build", NULL);
        builds_finish(builds, build);
    }
    return build;
}

TEST(a_full_store_drops_the_build_unused_for_longest_and_none_in_use)
{
    Builds *builds = builds_new(1);
    Build *held = acquire(builds, "held", true), *old = acquire(builds, "old", true);
    g_autofree char *folder = g_strdup(old->folder);
    builds_release(builds, old);
    builds_release(builds, acquire(builds, "new", true));
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
    assert_true(g_file_test(held->folder, G_FILE_TEST_EXISTS));
    assert_ptr_equal(acquire(builds, "held", false), held);
    acquire(builds, "new", false);
    acquire(builds, "old", true);
    builds_free(builds);
}

TEST(removing_a_folder_follows_no_link)
{
    g_autofree char *kept = scratch_folder("kept", NULL), *run = scratch_folder("run", NULL);
    g_autofree char *file = g_build_filename(kept, "file", NULL);
    g_autofree char *link = g_build_filename(run, "link", NULL);
    assert_true(g_file_set_contents(file, "", 0, NULL));
    assert_int_equal(symlink(kept, link), 0);
    folder_remove(run);
    assert_false(g_file_test(run, G_FILE_TEST_EXISTS));
    assert_true(g_file_test(file, G_FILE_TEST_EXISTS));
}

static void check_progress(const Progress *progress, int64_t now, const char *expected)
{
    g_autofree char *text = progress_describe(progress, now);
    assert_string_equal(text, expected);
}

TEST(the_time_left_follows_the_pace_so_far_and_the_deadline)
{
    Progress progress = {.expected = 40, .deadline = INT64_MAX};
    check_progress(&progress, G_TIME_SPAN_MINUTE, "0 of 40 runs");
    progress.runs[RUN_OK] = 9;
    progress.runs[RUN_TIMEOUT] = 1;
    check_progress(&progress, G_TIME_SPAN_HOUR / 2, "10 of 40 runs, 1 failed, 1 h 30 min left");
    progress.deadline = 70 * G_TIME_SPAN_SECOND;
    check_progress(&progress, G_TIME_SPAN_MINUTE, "10 of 40 runs, 1 failed, 10 s left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_store_drops_the_build_unused_for_longest_and_none_in_use),
        cmocka_unit_test(removing_a_folder_follows_no_link),
        cmocka_unit_test(the_time_left_follows_the_pace_so_far_and_the_deadline),
    };
    if (!scratch_open(NULL))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_close();
    return failures;
}
