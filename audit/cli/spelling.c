#include "audit/cli/spelling.h"

#include "audit/model/base.h"

#include <string.h>

enum { LONGEST_WORD = 40, SHORTEST_STEM = 3 };

/* Letters added, dropped, changed or swapped, whatever their case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int changed = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void spelling_consider(struct spelling *spelling, const char *candidate)
{
    int typed = (int)strnlen(spelling->mistyped, LONGEST_WORD);
    int length = (int)strnlen(candidate, LONGEST_WORD);
    int distance = edit_distance(spelling->mistyped, typed, candidate, length);
    int stem = MIN(typed, length);
    bool same_stem =
        stem >= SHORTEST_STEM && g_ascii_strncasecmp(spelling->mistyped, candidate, stem) == 0;
    if (distance > MAX(1, length / 3) && !same_stem)
        return;
    if (!spelling->best || distance < spelling->distance) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}
