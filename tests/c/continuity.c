// Receipts, open questions, delivery folders, and nodes in a relationship.

#include "check.h"

// Options that name a decision, and then `more`.
static const char *about(const char *decision_ref, const char *more) {
    return format("{\"decision_ref\":\"%s\"%s}", decision_ref, more);
}

void test_receipts(void) {
    party side = party_new(0);
    sent bond = pack(side.issuer);
    const char *accepted = accept_object(&side, bond.envelope), *receipt = member(accepted, "receipt");
    SAME(member(TEXT(parabiont_public_key_verify_receipt(side.public_key, S(receipt), &out, &err)), "bond_id"),
         bond.bond_id);
    const char *signature = format(",\"signature\":\"%s\"", member(receipt, "signature"));
    const char *options = about(member(accepted, "decision_ref"), signature);
    SAME(member(TEXT(parabiont_store_attach_receipt(side.store, side.public_key, S(options), &out, &err)), "receipt"),
         receipt);

    // A receiver with no key of its own leaves receipts to a minter.
    parabiont_receiver *plain;
    parabiont_capsule *capsule;
    OK(parabiont_receiver_new(side.verifier, side.store, NULL, NULL, 0, &plain, &err));
    const char *handover = TEXT(parabiont_receiver_hand_over(plain, S("{\"newest\":true}"), &out, &capsule, &err));
    SAME(parabiont_capsule_bond_id(capsule).ptr, bond.bond_id);
    parabiont_capsule_free(capsule);
    parabiont_receiver_free(plain);

    SAME(member(TEXT(parabiont_store_decision(side.store, S(about(handover, "")), &out, &err)), "outcome"),
         "unresolved");
    options = about(handover, ",\"outcome\":\"executed\"");
    SAME(member(TEXT(parabiont_store_record_outcome(side.store, S(options), &out, &err)), "outcome"), "executed");
    options = about(handover, ",\"reason\":\"offline\"");
    SAME(member(TEXT(parabiont_store_refuse_receipt(side.store, S(options), &out, &err)), "receipt_state"),
         "refused-by-minter");
    party_free(&side);
}

void test_questions(void) {
    party side = party_new(0);
    sent bond = pack(side.issuer);
    parabiont_decision *decision;
    const char *options = "{\"name\":\"2026-05-14.other-work.other-agent.normal\"}";
    FAILS(REFUSED, "triage", parabiont_receiver_accept(side.receiver, S(bond.envelope), S(options), &decision, &err));
    const char *question = member(last_failure(), "decision_ref");
    SAME(member(TEXT(parabiont_store_questions(side.store, NULL, 0, &out, &err)), "decision_ref"), question);

    options = about(question, ",\"channel\":\"pager\",\"answered\":false");
    SAME(member(TEXT(parabiont_store_report_probe(side.store, S(options), &out, &err)), "state"), "escalated");
    options = about(question, ",\"yes\":true");
    SAME(member(TEXT(parabiont_receiver_answer(side.receiver, S(options), &out, &err)), "bond_id"), bond.bond_id);
    party_free(&side);
}

void test_folders(void) {
    party side = party_new(0);
    sent bond = pack(side.issuer);
    const char *first = new_folder(), *second = new_folder();
    const char *name = member(TEXT(parabiont_publish(S(bond.envelope), S(first), NULL, 0, &out, &err)), "envelope_name");
    const char *options =
        format("{\"folder\":\"%s\",\"name\":\"%s\",\"window_seconds\":0,\"to\":\"%s\",\"preserved\":[\"content\"]}",
               first, name, second);
    SAME(member(TEXT(parabiont_store_hand_off(side.store, S(options), &out, &err)), "state"), "moved");
    const char *received = TEXT(parabiont_receiver_receive(side.receiver, S(second), NULL, 0, &out, &err));
    SAME(member(received, "fate"), "removed");
    SAME(member(received, "bond_id"), bond.bond_id);

    // The notice follows the envelope to the second folder.
    const char *notice = TEXT(parabiont_issuer_notice(side.issuer, S(bond.envelope), NULL, 0, &out, &err));
    HOLDS(TEXT(parabiont_store_publish(side.store, S(notice), S(first), NULL, 0, &out, &err)), "envelope_name");
    HOLDS(TEXT(parabiont_receiver_receive(side.receiver, S(second), NULL, 0, &out, &err)), "notice");
    read_is_refused(&side, bond.bond_id, "revoked");

    options = format("{\"folder\":\"%s\"}", second);
    SAME(TEXT(parabiont_store_prune_folder(side.store, S(options), &out, &err)), "{\"removed\":0}");
    party_free(&side);
}

void test_relationships(void) {
    party sender = party_new(0), peer = party_new(1);
    const char *surfaces = "{\"surfaces\":[\"release-work.build-agent\"]}", *name = "{\"name\":\"planner\"}";
    const char *offer = TEXT(parabiont_receiver_offer(sender.receiver, peer.public_key, S(surfaces), &out, &err));
    accept_object(&sender, TEXT(parabiont_receiver_countersign(peer.receiver, S(offer), &out, &err)));
    const char *listed = TEXT(parabiont_store_relationships(peer.store, NULL, 0, &out, &err));
    const char *relationship = format("{\"relationship_id\":\"%s\"}", member(listed, "relationship_id"));

    parabiont_node *node;
    parabiont_issuer *issuer;
    OK(parabiont_node_start(sender.store, sender.private_key, S(name), &node, &err));
    SAME(member(TEXT(parabiont_node_started(node, &out, &err)), "branch"), "reseed");
    accept_object(&peer, member(TEXT(parabiont_node_attest(node, NULL, 0, &out, &err)), "attestation"));
    OK(parabiont_node_issuer(node, sender.policy, S(relationship), &issuer, &err));
    OK(parabiont_node_close(node, &err));
    parabiont_node_free(node);
    SAME(member(TEXT(parabiont_node_plan(sender.store, sender.private_key, S(name), &out, &err)), "branch"), "resume");

    sent bond = pack(issuer), bare = pack(issuer);
    accept_object(&peer, member(TEXT(parabiont_issuer_parcel(issuer, S(bond.envelope), NULL, 0, &out, &err)), "parcel"));
    parabiont_issuer_free(issuer);

    HOLDS(TEXT(parabiont_receiver_end_relationship(sender.receiver, S(relationship), &out, &err)), "ended_by");
    HOLDS(TEXT(parabiont_store_abandon_relationship(peer.store, S(relationship), &out, &err)), "ended");
    read_is_refused(&peer, bond.bond_id, "relationship-ended");

    parabiont_decision *decision;
    FAILS(REFUSED, "parcel-required",
          parabiont_receiver_accept(peer.receiver, S(bare.envelope), NULL, 0, &decision, &err));
    OK(parabiont_store_allow_envelopes(peer.store, S("{\"issuer\":\"peer\"}"), &err));
    accept_object(&peer, bare.envelope);
    party_free(&sender);
    party_free(&peer);
}
