// The calls that need no store.

#include "check.h"

#define BOND "6513270e-269e-4d37-b2a7-4de452e6b438"
#define DIGEST "f96415624c600bfdadebf2bd446f98ffb7f1a09ed389e3cdf7edf59c50c8d7fe"

void test_library(void) {
    CHECK(parabiont_abi() == PARABIONT_ABI);
    CHECK(parabiont_features() & PARABIONT_FEATURE_STORE);
    SAME(member(TEXT(parabiont_capabilities(&out, &err)), "version"), parabiont_version());
    SAME(TEXT(parabiont_visible("a\0b\x1b", 4, &out, &err)), "a<U+0000>b<U+001B>");
    SAME(TEXT(parabiont_visible(NULL, 0, &out, &err)), "");
    FAILS(INVALID, "argument-invalid", parabiont_visible("\xff", 1, &out, &err));
    FAILS(INVALID, "argument-invalid", parabiont_visible("a", SIZE_MAX, &out, &err));

    HOLDS(TEXT(parabiont_schema(NULL, 0, &out, &err)), "\"policy_digest\"");
    HOLDS(TEXT(parabiont_schema(S("{\"kind\":\"review\"}"), &out, &err)), "\"approved\"");
    FAILS(INVALID, "argument-invalid", parabiont_schema(S("{\"knid\":\"review\"}"), &out, &err));
    CHECK(out == NULL);
}

static const char *fingerprint(parabiont_public_key *key) {
    const char *text = TEXT(parabiont_public_key_fingerprint(key, &out, &err));
    parabiont_public_key_free(key);
    return text;
}

static const char *pem_of(parabiont_private_key *key) {
    const char *text = TEXT(parabiont_private_key_to_pem(key, &out, &err));
    parabiont_private_key_free(key);
    return text;
}

void test_keys(void) {
    parabiont_private_key *secret;
    parabiont_public_key *key;
    OK(parabiont_private_key_generate(&secret, &err));
    const char *saved = TEXT(parabiont_private_key_save(secret, S("keys"), &out, &err));
    FAILS(INVALID, "file-unusable", parabiont_private_key_save(secret, S("keys"), &out, &err));
    const char *pem = pem_of(secret);

    OK(parabiont_private_key_parse(S(pem), &secret, &err));
    SAME(pem_of(secret), pem);
    OK(parabiont_private_key_load(S("keys/issuer.pem"), &secret, &err));
    SAME(pem_of(secret), pem);
    OK(parabiont_public_key_load(S("keys/issuer.pub.pem"), &key, &err));
    SAME(TEXT(parabiont_public_key_to_pem(key, &out, &err)), slurp("keys/issuer.pub.pem"));
    SAME(fingerprint(key), member(saved, "fingerprint"));

    // The base point, and then a point of small order.
    uint8_t raw[32];
    memset(raw, 0x66, sizeof raw);
    raw[0] = 0x58;
    OK(parabiont_public_key_from_raw(raw, sizeof raw, &key, &err));
    CHECK(strlen(fingerprint(key)) == 64);
    memset(raw, 0, sizeof raw);
    FAILS(INVALID, "key-invalid", parabiont_public_key_from_raw(raw, sizeof raw, &key, &err));
    CHECK(key == NULL);

    FAILS(INVALID, "key-invalid", parabiont_private_key_from_raw(raw, 31, &secret, &err));
    CHECK(secret == NULL);
    FAILS(INVALID, "key-invalid", parabiont_public_key_parse(S(pem), &key, &err));
    // A NUL must not cut a path short, to the name of a file that exists.
    FAILS(INVALID, "argument-invalid", parabiont_public_key_load("keys/issuer.pub.pem\0x", 21, &key, &err));
}

void test_policies(void) {
    parabiont_policy *policy;
    const char *starter = TEXT(parabiont_policy_starter(S("{\"audience\":\"a\",\"purpose\":\"p\"}"), &out, &err));
    OK(parabiont_policy_parse(S(starter), &policy, &err));
    SAME(member(TEXT(parabiont_policy_describe(policy, &out, &err)), "audience"), "a");
    OK(parabiont_policy_check_tool(policy, S("{\"tool\":\"context_read\",\"bytes\":1048576}"), &err));
    FAILS(REFUSED, "tool-denied",
          parabiont_policy_check_tool(policy, S("{\"tool\":\"context_read\",\"bytes\":1048577}"), &err));

    const char *approved = review();
    const char *selection = TEXT(parabiont_policy_select(policy, S(CANDIDATE), S(approved), NULL, 0, &out, &err));
    HOLDS(selection, "\"items\":[\"branch\",\"nul\"]");
    SAME(member(selection, "reason"), "not-reviewed");
    parabiont_policy_free(policy);

    FAILS(INVALID, "policy-invalid", parabiont_policy_parse(S(format("%s\ncolour: red", starter)), &policy, &err));
    CHECK(policy == NULL);
    FAILS(INVALID, "file-unusable", parabiont_policy_load(S("missing.yaml"), &policy, &err));
    HOLDS(last_failure(), "missing.yaml");
}

static parabiont_packed *pack_at_now(const party *side) {
    const char *approved = review(), *options = format("{\"bond_id\":\"" BOND "\",\"now\":%d}", NOW);
    parabiont_packed *packed;
    OK(parabiont_issuer_pack(side->issuer, S(CANDIDATE), S(approved), S(options), &packed, &err));
    return packed;
}

void test_packing(void) {
    party side = party_new(0);
    parabiont_packed *packed = pack_at_now(&side);
    SAME(parabiont_packed_bond_id(packed).ptr, BOND);
    CHECK(parabiont_packed_expires_at(packed) == NOW + 600);
    CHECK(parabiont_packed_withheld_count(packed) == 1);
    HOLDS(parabiont_packed_json(packed).ptr, "\"withheld\":[{");
    parabiont_withheld withheld;
    OK(parabiont_packed_withheld(packed, 0, &withheld, &err));
    SAME(withheld.id.ptr, "skipped");
    SAME(withheld.reason.ptr, "not-reviewed");
    FAILS(INVALID, "argument-invalid", parabiont_packed_withheld(packed, 1, &withheld, &err));
    SAME(withheld.id.ptr, "");

    parabiont_str envelope = parabiont_packed_envelope(packed);
    SAME(member(TEXT(parabiont_inspect(envelope.ptr, envelope.len, &out, &err)), "verification_state"), "unknown");
    parabiont_packed_free(packed);

    const char *nothing = "{\"version\":\"axionorm-review/v0.1\",\"approved\":{}}";
    FAILS(REFUSED, "nothing-to-pack",
          parabiont_issuer_pack(side.issuer, S(CANDIDATE), S(nothing), NULL, 0, &packed, &err));
    CHECK(packed == NULL);
    HOLDS(last_failure(), "not-reviewed");
    party_free(&side);
}

void test_capsules(void) {
    party side = party_new(0);
    parabiont_packed *packed = pack_at_now(&side);
    parabiont_str envelope = parabiont_packed_envelope(packed);
    parabiont_capsule *capsule;
    OK(parabiont_verifier_verify_at(side.verifier, envelope.ptr, envelope.len, NOW, &capsule, &err));
    const char *key = TEXT(parabiont_public_key_fingerprint(side.public_key, &out, &err));
    SAME(parabiont_capsule_bond_id(capsule).ptr, BOND);
    SAME(parabiont_capsule_issuer(capsule).ptr, "self");
    SAME(parabiont_capsule_key(capsule).ptr, key);
    SAME(parabiont_capsule_audience(capsule).ptr, "build-agent");
    SAME(parabiont_capsule_purpose(capsule).ptr, "release-work");
    SAME(parabiont_capsule_policy_digest(capsule).ptr, DIGEST);
    CHECK(parabiont_capsule_issued_at(capsule) == NOW && parabiont_capsule_expires_at(capsule) == NOW + 600);
    CHECK(parabiont_capsule_item_count(capsule) == 2);
    HOLDS(envelope.ptr, parabiont_capsule_json(capsule).ptr);
    CHECK(!memcmp(parabiont_capsule_fields(capsule).ptr, BOND "\0\xffself\0\xff", 44));

    parabiont_item item, items[5];
    OK(parabiont_capsule_items(capsule, items, &err));
    SAME(copy(items[0].text), "Cut on Mondays.");
    OK(parabiont_capsule_item(capsule, 1, &item, &err));
    SAME(format("%s %s %s", item.id.ptr, item.kind.ptr, item.topic.ptr), "nul fact release");
    CHECK(item.text.len == 12 && !memcmp(item.text.ptr, "before\0after", 13));
    FAILS(INVALID, "argument-invalid", parabiont_capsule_item(capsule, 2, &item, &err));
    SAME(item.text.ptr, "");

    size_t omitted = 9;
    HOLDS(TEXT(parabiont_capsule_render(capsule, SIZE_MAX, &omitted, &out, &err)), "Cut on Mondays.");
    CHECK(omitted == 0);
    FAILS(REFUSED, "over-budget", parabiont_capsule_render(capsule, 1, NULL, &out, &err));

    parabiont_policy *policy;
    OK(parabiont_capsule_policy(capsule, &policy, &err));
    parabiont_capsule_free(capsule);
    SAME(member(TEXT(parabiont_policy_describe(policy, &out, &err)), "digest"), DIGEST);
    parabiont_policy_free(policy);

    // The length counts: the trailing NUL is no part of an envelope.
    FAILS(REFUSED, "malformed-json",
          parabiont_verifier_verify_at(side.verifier, envelope.ptr, envelope.len + 1, NOW, &capsule, &err));
    CHECK(parabiont_verifier_verify_at(side.verifier, envelope.ptr, envelope.len, NOW + 601, &capsule, &err) ==
          PARABIONT_REFUSED);
    SAME(parabiont_error_reason(err), "expired");
    SAME(parabiont_error_stopped_at(err), "policy-verified");
    parabiont_error_free(err);
    parabiont_packed_free(packed);
    party_free(&side);
}

void test_builder(void) {
    party side = party_new(0);
    parabiont_packed *packed = pack_at_now(&side);
    parabiont_str envelope = parabiont_packed_envelope(packed);
    parabiont_verifier_builder *builder;
    parabiont_verifier *strict, *lenient;
    OK(parabiont_verifier_builder_new(&builder, &err));
    FAILS(INVALID, "argument-invalid", parabiont_verifier_builder_build(builder, &strict, &err));
    OK(parabiont_verifier_builder_policy(builder, side.policy, &err));
    OK(parabiont_verifier_builder_key(builder, side.public_key, &err));
    OK(parabiont_verifier_builder_clock(builder, NOW - 5, &err));
    OK(parabiont_verifier_builder_build(builder, &strict, &err));
    OK(parabiont_verifier_builder_leeway(builder, 5, &err));
    OK(parabiont_verifier_builder_build(builder, &lenient, &err));
    // A policy for a name that no key has would limit nobody.
    parabiont_verifier *limited;
    OK(parabiont_verifier_builder_issuer_policy(builder, S("nobody"), side.policy, &err));
    FAILS(INVALID, "argument-invalid", parabiont_verifier_builder_build(builder, &limited, &err));
    parabiont_verifier_builder_free(builder);

    parabiont_capsule *capsule;
    FAILS(REFUSED, "not-yet-valid", parabiont_verifier_verify(strict, envelope.ptr, envelope.len, &capsule, &err));
    OK(parabiont_verifier_verify(lenient, envelope.ptr, envelope.len, &capsule, &err));
    SAME(parabiont_capsule_issuer(capsule).ptr, parabiont_capsule_key(capsule).ptr);
    parabiont_capsule_free(capsule);
    parabiont_verifier_free(strict);
    parabiont_verifier_free(lenient);
    parabiont_packed_free(packed);
    party_free(&side);
}

void test_surfaces(void) {
    const char *parts = "{\"time\":\"2026-05-14\",\"context\":\"c\",\"profile\":\"p\",\"priority\":\"high\"}";
    const char *built = TEXT(parabiont_surface_build(S(parts), &out, &err));
    SAME(member(built, "name"), "2026-05-14.c.p.high");
    SAME(TEXT(parabiont_surface_parse(S("2026-05-14.c.p.high"), &out, &err)), built);
    FAILS(REFUSED, "surface-invalid", parabiont_surface_parse("2026-05-14.c.p.high\0", 20, &out, &err));
}
