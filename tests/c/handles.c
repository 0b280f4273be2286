// The rules that hold for every handle: NULL, the order of freeing, and threads.

#include "check.h"

#include <pthread.h>

void test_null_arguments(void) {
    party side = party_new(0);
    sent bond = pack(side.issuer);
    const char *approved = review();
    parabiont_capsule *capsule;
    parabiont_packed *packed;
    parabiont_verifier_builder *builder;
    parabiont_node *node;
    OK(parabiont_verifier_verify(side.verifier, S(bond.envelope), &capsule, &err));
    OK(parabiont_issuer_pack(side.issuer, S(CANDIDATE), S(approved), NULL, 0, &packed, &err));
    OK(parabiont_verifier_builder_new(&builder, &err));
    OK(parabiont_node_start(side.store, side.private_key, S("{\"name\":\"nulls\"}"), &node, &err));
    parabiont_handover *handover;
    parabiont_watcher *watcher;
    accept_object(&side, bond.envelope);
    OK(parabiont_receiver_begin_hand_over(side.receiver, S("{\"newest\":true}"), &handover, &err));
    OK(parabiont_receiver_watch(side.receiver, S("."), &watcher, &err));
    parabiont_candidate *candidate;
    parabiont_candidate_builder *gatherer;
    OK(parabiont_candidate_from_notes(S(CANDIDATE), side.policy, NULL, 0, &candidate, &err));
    OK(parabiont_candidate_builder_new(&gatherer, &err));
    parabiont_home *home;
    const char *folder = new_folder();
    OK(parabiont_home_init(S(folder), NULL, 0, &home, &err));

    // Written by nulls.py: each function of the header, with each of its pointers NULL in turn.
#include "nulls.inc"

    parabiont_home_free(home);
    parabiont_candidate_builder_free(gatherer);
    parabiont_candidate_free(candidate);
    parabiont_watcher_free(watcher);
    parabiont_handover_free(handover);
    parabiont_node_free(node);
    parabiont_verifier_builder_free(builder);
    parabiont_packed_free(packed);
    parabiont_capsule_free(capsule);
    party_free(&side);
}

// Frees one handle of a party, and leaves NULL in its place.
static void release(party *side, int which) {
#define RELEASE(number, type) \
    if (which == number) parabiont_##type##_free(side->type), side->type = NULL
    RELEASE(0, policy);
    RELEASE(1, private_key);
    RELEASE(2, public_key);
    RELEASE(3, issuer);
    RELEASE(4, verifier);
    RELEASE(5, store);
    RELEASE(6, receiver);
}

static void use_what_is_left(const party *side, sent bond) {
    parabiont_capsule *capsule;
    if (side->policy) HOLDS(TEXT(parabiont_policy_describe(side->policy, &out, &err)), "build-agent");
    if (side->private_key) HOLDS(TEXT(parabiont_private_key_to_pem(side->private_key, &out, &err)), "PRIVATE");
    if (side->public_key) HOLDS(TEXT(parabiont_public_key_to_pem(side->public_key, &out, &err)), "PUBLIC");
    if (side->store) HOLDS(TEXT(parabiont_store_newest(side->store, NULL, 0, &out, &err)), bond.bond_id);
    if (side->issuer) {
        HOLDS(TEXT(parabiont_issuer_notice(side->issuer, S(bond.envelope), NULL, 0, &out, &err)), bond.bond_id);
    }
    if (side->verifier) {
        OK(parabiont_verifier_verify(side->verifier, S(bond.envelope), &capsule, &err));
        parabiont_capsule_free(capsule);
    }
    if (side->receiver) {
        OK(parabiont_receiver_read(side->receiver, S(bond.bond_id), false, &capsule, &err));
        parabiont_capsule_free(capsule);
    }
}

// Forwards and backwards, so that of any two handles each outlives the other once.
void test_any_order(void) {
    for (int backwards = 0; backwards < 2; backwards++) {
        party side = party_new(0);
        sent bond = pack(side.issuer);
        accept_object(&side, bond.envelope);
        parabiont_capsule *capsule;
        OK(parabiont_receiver_read(side.receiver, S(bond.bond_id), false, &capsule, &err));
        for (int i = 0; i < 7; i++) {
            release(&side, backwards ? 6 - i : i);
            use_what_is_left(&side, bond);
        }
        HOLDS(TEXT(parabiont_capsule_render(capsule, SIZE_MAX, NULL, &out, &err)), "Cut on Mondays.");
        parabiont_capsule_free(capsule);
    }
}

enum { THREADS = 4, ROUNDS = 3 };

static party shared;
static sent contested;
static parabiont_capsule *shared_capsule;

// Gives non-NULL if it was the one to accept the contested envelope.
static void *work(void *won) {
    parabiont_decision *decision;
    parabiont_status status = parabiont_receiver_accept(shared.receiver, S(contested.envelope), NULL, 0, &decision, &err);
    if (status != PARABIONT_OK) expect(HERE, status, PARABIONT_REFUSED, "replay");
    parabiont_decision_free(decision);

    for (int i = 0; i < ROUNDS; i++) {
        sent bond = pack(shared.issuer);
        parabiont_revocation revocation;
        accept_object(&shared, bond.envelope);
        OK(parabiont_store_revoke(shared.store, S(bond.bond_id), &revocation, &err));
        read_is_refused(&shared, bond.bond_id, "revoked");
        HOLDS(parabiont_capsule_fields(shared_capsule).ptr, contested.bond_id);
        HOLDS(TEXT(parabiont_capsule_render(shared_capsule, SIZE_MAX, NULL, &out, &err)), "Cut on Mondays.");
    }
    free_strings();
    return status == PARABIONT_OK ? won : NULL;
}

void test_threads(void) {
    shared = party_new(0);
    contested = pack(shared.issuer);
    OK(parabiont_verifier_verify(shared.verifier, S(contested.envelope), &shared_capsule, &err));

    pthread_t threads[THREADS];
    int winners = 0;
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, &winners) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *won;
        CHECK(pthread_join(threads[i], &won) == 0);
        winners += won != NULL;
    }
    CHECK(winners == 1);
    HOLDS(TEXT(parabiont_store_verify_history(shared.store, NULL, 0, &out, &err)), "clean");
    parabiont_capsule_free(shared_capsule);
    party_free(&shared);
}
