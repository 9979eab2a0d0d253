#include "audit/tally/topics.h"

#include "audit/tally/actions.h"

uint32_t topics_find(struct keyed *topics, const struct history *history, uint32_t cohort,
                     struct ruling ruling)
{
    const struct cohort *alike = history_cohort(history, cohort);
    ruling.certain = ruling.finding = ruling.traced = false;
    struct topic_hour topic = {.cohort = cohort, .ruling = ruling};
    struct share_of_wait share = topic_share(&topic);
    struct {
        struct ruling ruling;
        uint32_t label, variant;
    } key = {ruling, alike->label,
             ruling_lacks_one_resource(&ruling) ? cohort_bids(history, alike)->request
                                                : action_kind_of(history, &share)};
    bool added = false;
    uint32_t number = keyed_number(topics, &key, sizeof key, &added);
    if (added)
        *KEYED_VALUE(topics, struct topic_hour, number) = topic;
    return number;
}

void topics_close_hour(struct keyed *topics, uint32_t hour, GArray *rows)
{
    ARRAY_FOREACH (struct topic_hour, topic, topics->values) {
        if (!topic->waited.seconds)
            continue;
        topic->hour = hour;
        g_array_append_val(rows, *topic);
        *topic = (struct topic_hour){.cohort = topic->cohort, .ruling = topic->ruling};
    }
}
