// Verifies an envelope and prints its items. The exit code is the library's status.
//
//     cc verify.c $(pkg-config --cflags --libs parabiont) -o verify
//     ./verify policy.yaml keys/issuer.pub.pem envelope.json

#include <parabiont.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static parabiont_status print_items(const parabiont_capsule *capsule, parabiont_error **err) {
    parabiont_status status = PARABIONT_OK;
    for (size_t i = 0; !status && i < parabiont_capsule_item_count(capsule); i++) {
        parabiont_item item;
        parabiont_buffer *text = NULL;
        status = parabiont_capsule_item(capsule, i, &item, err);
        // Another agent wrote the text, so its control characters must not reach the terminal.
        if (!status) status = parabiont_visible(item.text.ptr, item.text.len, &text, err);
        if (!status) printf("%s (%s): %s\n", item.id.ptr, item.kind.ptr, parabiont_buffer_str(text).ptr);
        parabiont_buffer_free(text);
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: verify POLICY PUBLIC_KEY ENVELOPE\n", stderr);
        return PARABIONT_INVALID;
    }
    size_t len;
    char *envelope = read_file(argv[3], &len);

    parabiont_policy *policy = NULL;
    parabiont_public_key *key = NULL;
    parabiont_verifier *verifier = NULL;
    parabiont_capsule *capsule = NULL;
    parabiont_error *err = NULL;

    parabiont_status status = parabiont_policy_load(argv[1], strlen(argv[1]), &policy, &err);
    if (!status) status = parabiont_public_key_load(argv[2], strlen(argv[2]), &key, &err);
    if (!status) status = parabiont_verifier_new(policy, key, &verifier, &err);
    if (!status) status = parabiont_verifier_verify(verifier, envelope, len, &capsule, &err);
    if (!status) status = print_items(capsule, &err);
    if (status) fprintf(stderr, "%s: %s\n", parabiont_error_reason(err), parabiont_error_message(err));

    parabiont_error_free(err);
    parabiont_capsule_free(capsule);
    parabiont_verifier_free(verifier);
    parabiont_public_key_free(key);
    parabiont_policy_free(policy);
    free(envelope);
    return status;
}
