// Candidates from notes, and item by item.

#include "check.h"

// Approves and packs every item, and gives the block that the receiver would render.
static const char *rendered(const party *side, const parabiont_candidate *candidate) {
    const char *document = TEXT(parabiont_candidate_json(candidate, &out, &err));
    const char *approved = TEXT(parabiont_candidate_approve_all(candidate, &out, &err));
    parabiont_packed *packed;
    parabiont_capsule *capsule;
    OK(parabiont_issuer_pack(side->issuer, S(document), S(approved), NULL, 0, &packed, &err));
    parabiont_str envelope = parabiont_packed_envelope(packed);
    OK(parabiont_verifier_verify(side->verifier, envelope.ptr, envelope.len, &capsule, &err));
    const char *block = TEXT(parabiont_capsule_render(capsule, SIZE_MAX, NULL, &out, &err));
    parabiont_capsule_free(capsule);
    parabiont_packed_free(packed);
    return block;
}

void test_notes(void) {
    party side = party_new(0);
    parabiont_candidate *candidate;
    const char *notes = "# Staging\nSet DB_PASS=hunter2x9 first.";
    OK(parabiont_candidate_from_notes(S(notes), side.policy, S("{\"topic\":\"release\"}"), &candidate, &err));
    HOLDS(rendered(&side, candidate), "[staging] fact on release\n| # Staging\n| Set DB_PASS=[secret] first.\n");
    SAME(member(TEXT(parabiont_candidate_describe(candidate, &out, &err)), "rule"), "named-secret");
    parabiont_candidate_free(candidate);
    FAILS(INVALID, "file-unusable", parabiont_candidate_from_file(S("no.md"), side.policy, NULL, 0, &candidate, &err));
    party_free(&side);
}

void test_item_by_item(void) {
    party side = party_new(0);
    parabiont_candidate_builder *builder;
    parabiont_candidate *candidate;
    OK(parabiont_candidate_builder_new(&builder, &err));
    FAILS(INVALID, "candidate-invalid", parabiont_candidate_builder_build(builder, side.policy, &candidate, &err));

    OK(parabiont_candidate_builder_add(builder, S("say"), S("task"), S("release"), S(""), S("\"a\\b\""), &err));
    OK(parabiont_candidate_builder_add(builder, S(""), S(""), S("testing"), S(""), S("Tag."), &err));
    OK(parabiont_candidate_builder_add(builder, S("jo"), S(""), S("release"), S("technical,Personal"), S("Ill."), &err));
    OK(parabiont_candidate_builder_build(builder, side.policy, &candidate, &err));
    HOLDS(rendered(&side, candidate), "[say] task on release\n| \"a\\b\"\n\n[item-2] fact on testing\n| Tag.\n</");
    const char *document = TEXT(parabiont_candidate_json(candidate, &out, &err));
    SAME(member(TEXT(parabiont_policy_objections(side.policy, S(document), &out, &err)), "reason"), "denied-label");
    parabiont_candidate_free(candidate);

    OK(parabiont_candidate_builder_add(builder, S(""), S("idea"), S(""), S(""), S("Why not?"), &err));
    FAILS(INVALID, "candidate-invalid", parabiont_candidate_builder_build(builder, side.policy, &candidate, &err));
    HOLDS(last_failure(), "item 4: kind");
    parabiont_candidate_builder_free(builder);
    party_free(&side);
}
