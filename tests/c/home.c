// Two homes: trust, review, context and withdrawal.

#include "check.h"

#define NOTES "# Release\nCut on Mondays.\n\n# Staging\nSet DB_PASS=hunter2x9.\n\n# Lunch\nAt noon.\n"

static parabiont_home *new_home(const char *name) {
    parabiont_home *home;
    OK(parabiont_home_init(S(name), NULL, 0, &home, &err));
    return home;
}

static const char *context(const parabiont_home *home, const char *options) {
    return TEXT(parabiont_home_context_text(home, S(options), &out, &err));
}

void test_homes(void) {
    parabiont_home *planner = new_home("planner"), *builder = new_home("builder"), *missing = UNSET;
    FAILS(ABSENT, "home-absent", parabiont_home_open(S("planer"), &missing, &err));
    CHECK(missing == NULL);
    SAME(member(TEXT(parabiont_home_trust(planner, S("builder/card.json"), NULL, 0, &out, &err)), "name"), "builder");
    SAME(member(TEXT(parabiont_home_trust(builder, S("planner/card.json"), NULL, 0, &out, &err)), "name"), "planner");

    FILE *file = fopen("HANDOFF.md", "w");
    CHECK(file && fputs(NOTES, file) >= 0 && fclose(file) == 0);
    const char *draft = TEXT(parabiont_home_propose(planner, S("HANDOFF.md"), S("{\"to\":[\"builder\"]}"), &out, &err));
    SAME(context(builder, ""), "");

    const char *approval = format("{\"draft_id\":\"%s\",\"ids\":[\"release\",\"staging\"]}", member(draft, "id"));
    SAME(member(TEXT(parabiont_home_approve(planner, S(approval), &out, &err)), "state"), "delivered");
    const char *text = context(builder, "");
    HOLDS(text, "Cut on Mondays.");
    HOLDS(text, "DB_PASS=[secret]");
    CHECK(!strstr(text, "At noon."));
    SAME(context(builder, "{\"senders\":[]}"), "");

    FAILS(ABSENT, "share-absent", parabiont_home_withdraw(planner, S("{\"name\":\"handof\"}"), &out, &err));
    SAME(member(TEXT(parabiont_home_withdraw(planner, S("{\"name\":\"handoff\"}"), &out, &err)), "state"), "withdrawn");
    SAME(context(builder, ""), "");
    parabiont_home_free(planner);
    parabiont_home_free(builder);
}
