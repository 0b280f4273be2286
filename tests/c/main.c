// Usage, in an empty folder: tests VECTORS_FOLDER [TEST]

#include "check.h"

const char *vectors;

static void run(const char *only, const char *name, void (*test)(void)) {
    if (only && strcmp(only, name)) return;
    test();
    free_strings();
    printf(" %s", name);
    fflush(stdout);
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    vectors = argv[1];
#define RUN(name) run(argv[2], #name, test_##name);
    TESTS(RUN)
    puts("");
    return 0;
}
