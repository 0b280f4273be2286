#include "check.h"

static parabiont_verifier *verifier_of(const char *policy_name) {
    parabiont_policy *policy;
    parabiont_public_key *key;
    parabiont_verifier *verifier;
    const char *doc = slurp(format("%s/%s.yaml", vectors, policy_name));
    const char *pem = slurp(format("%s/issuer.pub.pem", vectors));
    OK(parabiont_policy_parse(S(doc), &policy, &err));
    OK(parabiont_public_key_parse(S(pem), &key, &err));
    OK(parabiont_verifier_new(policy, key, &verifier, &err));
    parabiont_policy_free(policy);
    parabiont_public_key_free(key);
    return verifier;
}

static void check_vector(const parabiont_verifier *verifier, const char *line) {
    const char *name = member(line, "name"), *reasons = strstr(line, "\"refused_as\": [");
    int64_t now = strtoll(strstr(line, "\"now\":") + strlen("\"now\":"), NULL, 10);
    reasons = format("%.*s", (int)strcspn(reasons, "]"), reasons);

    // A block of the exact size, with no NUL after it, lets valgrind see any read past the end.
    parabiont_str envelope = member_str(line, "envelope");
    char *exact = envelope.len ? memcpy(malloc(envelope.len), envelope.ptr, envelope.len) : NULL;
    parabiont_capsule *capsule = UNSET;
    parabiont_status status = parabiont_verifier_verify_at(verifier, exact, envelope.len, now, &capsule, &err);
    free(exact);

    if (reasons[strlen(reasons) - 1] == '[') {
        expect(name, status, PARABIONT_OK, NULL);
        same(name, parabiont_capsule_audience(capsule).ptr, member(parabiont_capsule_json(capsule).ptr, "audience"));
        parabiont_capsule_free(capsule);
    } else {
        const char *reason = format("%s", parabiont_error_reason(err));
        expect(name, status, PARABIONT_REFUSED, reason);
        holds(name, reasons, format("\"%s\"", reason));
        CHECK(capsule == NULL);
    }
}

void test_verify_vectors(void) {
    parabiont_verifier *base = verifier_of("base"), *wide = verifier_of("wide");
    char *lines = slurp(format("%s/verify.jsonl", vectors));
    int count = 0;
    for (char *line = strtok(lines, "\n"); line; line = strtok(NULL, "\n"), count++) {
        check_vector(strcmp(member(line, "policy"), "wide") ? base : wide, line);
    }
    CHECK(count >= 110);
    parabiont_verifier_free(base);
    parabiont_verifier_free(wide);
}
