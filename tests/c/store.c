// Bonds, their lines, and the history.

#include "check.h"

static const char *bonds(const parabiont_store *store) {
    return TEXT(parabiont_store_bonds(store, NULL, 0, &out, &err));
}

void test_bonds(void) {
    parabiont_store *missing = UNSET;
    FAILS(ABSENT, "store-absent", parabiont_store_open(S("missing.db"), false, &missing, &err));
    CHECK(missing == NULL);
    parabiont_revocation nothing;
    OK(parabiont_store_on_demand(S("missing.db"), &missing, &err));
    FAILS(ABSENT, "store-absent", parabiont_store_revoke(missing, S("6513270e-269e-4d37-b2a7-4de452e6b438"), &nothing, &err));
    parabiont_store_free(missing);

    party side = party_new(0);
    sent first = pack(side.issuer), second = pack(side.issuer);
    parabiont_capsule *capsule;
    FAILS(ABSENT, "bond-absent", parabiont_receiver_read(side.receiver, S(first.bond_id), false, &capsule, &err));
    SAME(member(accept_object(&side, first.envelope), "bond_id"), first.bond_id);
    parabiont_decision *decision = UNSET;
    FAILS(REFUSED, "replay", parabiont_receiver_accept(side.receiver, S(first.envelope), NULL, 0, &decision, &err));
    CHECK(decision == NULL);

    parabiont_item item;
    OK(parabiont_receiver_read(side.receiver, S(first.bond_id), false, &capsule, &err));
    OK(parabiont_capsule_item(capsule, 1, &item, &err));
    CHECK(item.text.len == 12 && !memcmp(item.text.ptr, "before\0after", 13));
    parabiont_capsule_free(capsule);

    parabiont_revocation revocation;
    OK(parabiont_store_revoke(side.store, S(first.bond_id), &revocation, &err));
    CHECK(revocation.seen && !revocation.erasure_pending);
    read_is_refused(&side, first.bond_id, "revoked");
    SAME(member(bonds(side.store), "state"), "revoked");

    parabiont_str batch[] = {{S(second.envelope)}, {NULL, 0}};
    const char *results = TEXT(parabiont_receiver_accept_batch(side.receiver, batch, 2, &out, &err));
    SAME(member(results, "bond_id"), second.bond_id);
    HOLDS(results, "malformed-json");
    HOLDS(TEXT(parabiont_store_refusals(side.store, NULL, 0, &out, &err)), "malformed-json");
    const char *newest = TEXT(parabiont_store_newest(side.store, NULL, 0, &out, &err));
    SAME(member(newest, "bond_id"), second.bond_id);

    parabiont_store *later;
    OK(parabiont_store_at(side.store, INT64_C(1) << 40, &later, &err));
    HOLDS(bonds(later), "\"expired\"");
    HOLDS(TEXT(parabiont_store_prune(later, S("{\"dry_run\":true}"), &out, &err)), "\"erased\":1");
    parabiont_store_free(later);

    const char *key = format("{\"fingerprint\":\"%s\"}", member(newest, "key"));
    HOLDS(TEXT(parabiont_store_revoke_key(side.store, S(key), &out, &err)), "\"seen\":true");
    read_is_refused(&side, second.bond_id, "issuer-revoked");
    party_free(&side);
}

void test_lines(void) {
    party side = party_new(0);
    sent first = pack(side.issuer);
    const char *parcel = member(TEXT(parabiont_issuer_parcel(side.issuer, S(first.envelope), NULL, 0, &out, &err)), "parcel");
    const char *renewal = TEXT(parabiont_issuer_renew(side.issuer, S(parcel), NULL, 0, &out, &err));
    accept_object(&side, parcel);
    accept_object(&side, member(renewal, "parcel"));
    read_is_refused(&side, first.bond_id, "superseded");

    parabiont_capsule *capsule;
    OK(parabiont_receiver_read(side.receiver, S(first.bond_id), true, &capsule, &err));
    SAME(parabiont_capsule_bond_id(capsule).ptr, member(renewal, "bond_id"));
    parabiont_capsule_free(capsule);

    const char *notice = TEXT(parabiont_issuer_notice(side.issuer, S(parcel), S("{\"rotation\":true}"), &out, &err));
    HOLDS(accept_object(&side, notice), "\"seen\":true");
    read_is_refused(&side, member(renewal, "bond_id"), "revoked");
    party_free(&side);
}

static const char *bonds_at(const char *file) {
    parabiont_store *store;
    OK(parabiont_store_open(S(file), false, &store, &err));
    const char *list = bonds(store);
    parabiont_store_free(store);
    return list;
}

void test_history(void) {
    party side = party_new(0);
    sent bond = pack(side.issuer);
    accept_object(&side, bond.envelope);
    HOLDS(TEXT(parabiont_store_history(side.store, NULL, 0, &out, &err)), bond.bond_id);
    const char *clean = TEXT(parabiont_store_verify_history(side.store, NULL, 0, &out, &err));
    SAME(member(clean, "history"), "clean");
    SAME(TEXT(parabiont_store_export_history(side.store, S("{\"to\":\"history.jsonl\"}"), &out, &err)), clean);
    SAME(TEXT(parabiont_verify_export(S("{\"path\":\"history.jsonl\"}"), &out, &err)), clean);
    SAME(TEXT(parabiont_store_backup(side.store, S("{\"to\":\"backup.db\"}"), &out, &err)), clean);

    parabiont_store *backup;
    OK(parabiont_store_open(S("backup.db"), false, &backup, &err));
    HOLDS(TEXT(parabiont_store_restore_to(backup, S("{\"location\":\"restored.db\"}"), &out, &err)),
          "\"had_live_store\":false");
    parabiont_store_free(backup);
    HOLDS(bonds_at("restored.db"), bond.bond_id);

    HOLDS(TEXT(parabiont_store_undo_move(side.store, &out, &err)), "clean");
    HOLDS(TEXT(parabiont_store_move_to(side.store, S("{\"location\":\"moved.db\"}"), &out, &err)), "clean");
    HOLDS(bonds_at("moved.db"), bond.bond_id);
    parabiont_revocation revocation = {true, true};
    FAILS(UNKNOWN, "store-retired", parabiont_store_revoke(side.store, S(bond.bond_id), &revocation, &err));
    CHECK(!revocation.seen && !revocation.erasure_pending);
    party_free(&side);
}
