// Prints what a home's peers have shared. An agent reads this before each model call.

#include <parabiont.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: context HOME\n", stderr);
        return PARABIONT_INVALID;
    }
    parabiont_home *home = NULL;
    parabiont_buffer *text = NULL;
    parabiont_error *err = NULL;

    parabiont_status status = parabiont_home_open(argv[1], strlen(argv[1]), &home, &err);
    if (!status) status = parabiont_home_context_text(home, NULL, 0, &text, &err);

    if (status) fprintf(stderr, "%s: %s\n", parabiont_error_reason(err), parabiont_error_message(err));
    else fwrite(parabiont_buffer_str(text).ptr, 1, parabiont_buffer_str(text).len, stdout);

    parabiont_error_free(err);
    parabiont_buffer_free(text);
    parabiont_home_free(home);
    return status;
}
