#include "check.h"

#include <sys/stat.h>

#define ITEM(id, text) \
    "{\"id\":\"" id "\",\"kind\":\"fact\",\"topic\":\"release\",\"labels\":[\"technical\"],\"text\":\"" text "\"}"

const char CANDIDATE[] = "{\"version\":\"parabiont-candidate/v0.1\",\"items\":["
    ITEM("branch", "Cut on Mondays.") "," ITEM("nul", "before\\u0000after") "," ITEM("skipped", "Not read.") "]}";

const char *new_folder(void) {
    static int count;
    const char *name = format("folder-%d", count++);
    CHECK(mkdir(name, 0700) == 0);
    return name;
}

static void key_pair(int seed, parabiont_private_key **private_key, parabiont_public_key **public_key) {
    uint8_t raw[32];
    for (int i = 0; i < 32; i++) raw[i] = (uint8_t)(seed + i);
    OK(parabiont_private_key_from_raw(raw, sizeof raw, private_key, &err));
    OK(parabiont_private_key_public_key(*private_key, public_key, &err));
}

party party_new(int seed) {
    party side, peer;
    key_pair(seed, &side.private_key, &side.public_key);
    key_pair(!seed, &peer.private_key, &peer.public_key);
    OK(parabiont_policy_load(S(format("%s/base.yaml", vectors)), &side.policy, &err));
    OK(parabiont_issuer_new(side.policy, side.private_key, &side.issuer, &err));

    parabiont_verifier_builder *builder;
    OK(parabiont_verifier_builder_new(&builder, &err));
    OK(parabiont_verifier_builder_policy(builder, side.policy, &err));
    OK(parabiont_verifier_builder_issuer(builder, S("self"), side.public_key, &err));
    OK(parabiont_verifier_builder_issuer(builder, S("peer"), peer.public_key, &err));
    OK(parabiont_verifier_builder_build(builder, &side.verifier, &err));
    parabiont_verifier_builder_free(builder);
    parabiont_private_key_free(peer.private_key);
    parabiont_public_key_free(peer.public_key);

    const char *file = format("%s/bonds.db", new_folder());
    OK(parabiont_store_open(S(file), true, &side.store, &err));
    OK(parabiont_receiver_new(side.verifier, side.store, side.private_key, NULL, 0, &side.receiver, &err));
    return side;
}

void party_free(party *side) {
    parabiont_policy_free(side->policy);
    parabiont_private_key_free(side->private_key);
    parabiont_public_key_free(side->public_key);
    parabiont_issuer_free(side->issuer);
    parabiont_verifier_free(side->verifier);
    parabiont_store_free(side->store);
    parabiont_receiver_free(side->receiver);
}

const char *review(void) {
    return TEXT(parabiont_review_approve(S(CANDIDATE), S("{\"ids\":[\"branch\",\"nul\"]}"), &out, &err));
}

sent pack(const parabiont_issuer *issuer) {
    const char *approved = review();
    parabiont_packed *packed;
    OK(parabiont_issuer_pack(issuer, S(CANDIDATE), S(approved), NULL, 0, &packed, &err));
    sent result = {copy(parabiont_packed_envelope(packed)), copy(parabiont_packed_bond_id(packed))};
    parabiont_packed_free(packed);
    return result;
}

const char *accept_object(const party *side, const char *object) {
    parabiont_decision *decision;
    OK(parabiont_receiver_accept(side->receiver, S(object), NULL, 0, &decision, &err));
    const char *json = copy(parabiont_decision_json(decision));
    SAME(parabiont_decision_ref(decision).ptr, member(json, "decision_ref"));
    HOLDS(json, parabiont_decision_bond_id(decision).ptr);
    parabiont_decision_free(decision);
    return json;
}

void read_is_refused(const party *side, const char *bond_id, const char *reason) {
    parabiont_capsule *capsule = UNSET;
    FAILS(REFUSED, reason, parabiont_receiver_read(side->receiver, S(bond_id), false, &capsule, &err));
    CHECK(capsule == NULL);
}
