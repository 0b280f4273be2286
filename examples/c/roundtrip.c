// The whole job: review and pack as the sender; accept, read and revoke as the receiver.
// The ids are those of the candidate's items that you approve.
//
//     cc roundtrip.c $(pkg-config --cflags --libs parabiont) -o roundtrip
//     ./roundtrip policy.yaml candidate.json bonds.db branch flaky staging

#include <parabiont.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static parabiont_error *err;

static void check(parabiont_status status) {
    if (status == PARABIONT_OK) return;
    fprintf(stderr, "%s: %s\n", parabiont_error_reason(err), parabiont_error_message(err));
    exit(status);
}

// Reads a file or pipe into memory that the caller frees, or exits. It stops one byte past the
// library's limit of 64 MiB, so that endless input is refused as too large.
static char *read_file(const char *path, size_t *len) {
    const size_t most = (64u << 20) + 1;
    FILE *file = fopen(path, "rb");
    char *bytes = file ? malloc(most) : NULL;
    if (bytes) *len = fread(bytes, 1, most, file);
    if (!bytes || ferror(file)) {
        perror(path);
        exit(PARABIONT_INVALID);
    }
    fclose(file);
    return bytes;
}

// A review holds a digest of each approved item, so an item that is edited later is withheld.
static parabiont_buffer *approve(const char *candidate, size_t len, char **ids) {
    char options[64 << 10] = "{\"ids\": [";
    for (; *ids; ids++) {
        size_t used = strlen(options), room = sizeof options - used;
        int added = snprintf(options + used, room, "\"%s\"%s", *ids, ids[1] ? ", " : "]}");
        if ((size_t)added >= room || strpbrk(*ids, "\"\\")) {
            fputs("expected the ids of items\n", stderr);
            exit(PARABIONT_INVALID);
        }
    }
    parabiont_buffer *review;
    check(parabiont_review_approve(candidate, len, options, strlen(options), &review, &err));
    return review;
}

static parabiont_packed *pack(const parabiont_policy *policy, const parabiont_private_key *key,
                              const char *candidate_file, char **ids) {
    size_t len;
    char *candidate = read_file(candidate_file, &len);
    parabiont_buffer *approved = approve(candidate, len, ids);
    parabiont_str review = parabiont_buffer_str(approved);

    parabiont_issuer *issuer;
    parabiont_packed *packed;
    check(parabiont_issuer_new(policy, key, &issuer, &err));
    check(parabiont_issuer_pack(issuer, candidate, len, review.ptr, review.len, NULL, 0, &packed, &err));

    for (size_t i = 0; i < parabiont_packed_withheld_count(packed); i++) {
        parabiont_withheld withheld;
        check(parabiont_packed_withheld(packed, i, &withheld, &err));
        printf("withheld %s: %s\n", withheld.id.ptr, withheld.reason.ptr);
    }
    parabiont_issuer_free(issuer);
    parabiont_buffer_free(approved);
    free(candidate);
    return packed;
}

static void receive(const parabiont_verifier *verifier, const char *store_file, parabiont_str envelope) {
    parabiont_store *store;
    parabiont_receiver *receiver;
    check(parabiont_store_open(store_file, strlen(store_file), true, &store, &err));
    check(parabiont_receiver_new(verifier, store, NULL, NULL, 0, &receiver, &err));

    parabiont_decision *decision;
    check(parabiont_receiver_accept(receiver, envelope.ptr, envelope.len, NULL, 0, &decision, &err));
    parabiont_str bond = parabiont_decision_bond_id(decision);
    printf("accepted %s\n", bond.ptr);

    // Read again for each use: only a read knows whether the bond still stands.
    parabiont_capsule *capsule;
    parabiont_buffer *prompt;
    check(parabiont_receiver_read(receiver, bond.ptr, bond.len, false, &capsule, &err));
    check(parabiont_capsule_render(capsule, SIZE_MAX, NULL, &prompt, &err));
    puts(parabiont_buffer_str(prompt).ptr);
    parabiont_buffer_free(prompt);
    parabiont_capsule_free(capsule);

    parabiont_revocation revocation;
    check(parabiont_store_revoke(store, bond.ptr, bond.len, &revocation, &err));
    printf("revoked %s\n", bond.ptr);

    parabiont_status status = parabiont_receiver_read(receiver, bond.ptr, bond.len, false, &capsule, &err);
    if (status != PARABIONT_REFUSED) check(status);
    else printf("read refused: %s\n", parabiont_error_reason(err));

    parabiont_error_free(err);
    parabiont_capsule_free(capsule);
    parabiont_decision_free(decision);
    parabiont_receiver_free(receiver);
    parabiont_store_free(store);
}

int main(int argc, char **argv) {
    if (argc < 5) {
        fputs("usage: roundtrip POLICY CANDIDATE STORE ID...\n", stderr);
        return PARABIONT_INVALID;
    }
    // Both sides hold the same policy. The sender keeps the private key; the receiver trusts its public half.
    parabiont_policy *policy;
    parabiont_private_key *private_key;
    parabiont_public_key *public_key;
    parabiont_verifier *verifier;
    check(parabiont_policy_load(argv[1], strlen(argv[1]), &policy, &err));
    check(parabiont_private_key_generate(&private_key, &err));
    check(parabiont_private_key_public_key(private_key, &public_key, &err));
    check(parabiont_verifier_new(policy, public_key, &verifier, &err));

    parabiont_packed *packed = pack(policy, private_key, argv[2], argv + 4);
    receive(verifier, argv[3], parabiont_packed_envelope(packed));

    parabiont_packed_free(packed);
    parabiont_verifier_free(verifier);
    parabiont_public_key_free(public_key);
    parabiont_private_key_free(private_key);
    parabiont_policy_free(policy);
    return PARABIONT_OK;
}
