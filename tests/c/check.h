// What the C tests share. A failed check names its line and ends the run.
#ifndef CHECK_H
#define CHECK_H

#define _POSIX_C_SOURCE 200809L
#include <parabiont.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOW 1790000000

// The outputs of the call being checked: every macro below takes a call that ends in `&err`.
extern _Thread_local parabiont_error *err;
extern _Thread_local parabiont_buffer *out;

#define STRINGIFY(x) #x
#define AT_LINE(line) __FILE__ ":" STRINGIFY(line)
#define HERE AT_LINE(__LINE__)

#define CHECK(condition) ((condition) ? (void)0 : fail(HERE, #condition, "false"))
#define SAME(text, wanted) same(HERE, text, wanted)
#define HOLDS(text, part) holds(HERE, text, part)
#define OK(call) expect(HERE, (err = UNSET, call), PARABIONT_OK, NULL)
#define FAILS(class, reason, call) expect(HERE, (err = UNSET, call), PARABIONT_##class, reason)
// The text that a call gives in `&out`.
#define TEXT(call) (OK(call), take_out())
// A string as a pointer and a length. The argument is evaluated twice.
#define S(text) (text), strlen(text)
// What an output holds before a call, to show that the call has set it.
#define UNSET ((void *)1)

_Noreturn void fail(const char *place, const char *wanted, const char *got);
void same(const char *place, const char *text, const char *wanted);
void holds(const char *place, const char *text, const char *part);
void expect(const char *place, parabiont_status got, parabiont_status wanted, const char *reason);

// Strings from these functions live until the test ends.
char *copy(parabiont_str text);
char *take_out(void);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *slurp(const char *path);
// The first string member called `key`, at any depth, decoded.
parabiont_str member_str(const char *json, const char *key);
const char *member(const char *json, const char *key);
// The parabiont_error_json of this thread's last FAILS.
const char *last_failure(void);
void free_strings(void);

// One side of an exchange: a key, and a receiver that trusts it and the peer.
typedef struct {
    parabiont_policy *policy;
    parabiont_private_key *private_key;
    parabiont_public_key *public_key;
    parabiont_issuer *issuer;
    parabiont_verifier *verifier;
    parabiont_store *store;
    parabiont_receiver *receiver;
} party;

typedef struct {
    const char *envelope, *bond_id;
} sent;

extern const char *vectors, CANDIDATE[];
// The two sides are seeds 0 and 1; seed 0 is the key of the vectors.
party party_new(int seed);
void party_free(party *side);
const char *review(void);
sent pack(const parabiont_issuer *issuer);
// Gives the decision's JSON.
const char *accept_object(const party *side, const char *object);
void read_is_refused(const party *side, const char *bond_id, const char *reason);
const char *new_folder(void);

#define TESTS(X) \
    X(library) X(keys) X(policies) X(packing) X(capsules) X(builder) X(surfaces) X(verify_vectors) \
    X(notes) X(item_by_item) X(homes) \
    X(bonds) X(lines) X(history) X(receipts) X(questions) X(folders) X(relationships) \
    X(null_arguments) X(any_order) X(threads)
#define DECLARE(name) void test_##name(void);
TESTS(DECLARE)

#endif
