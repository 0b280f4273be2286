#include "check.h"

#include <stdarg.h>

_Thread_local parabiont_error *err;
_Thread_local parabiont_buffer *out;

typedef struct string {
    struct string *next;
    char bytes[];
} string;

static _Thread_local string *strings;
static _Thread_local const char *failure;

static char *allocate(size_t len) {
    string *fresh = calloc(1, sizeof *fresh + len + 1);
    CHECK(fresh);
    fresh->next = strings;
    strings = fresh;
    return fresh->bytes;
}

void free_strings(void) {
    while (strings) {
        string *next = strings->next;
        free(strings);
        strings = next;
    }
}

void fail(const char *place, const char *wanted, const char *got) {
    fprintf(stderr, "%s: expected %s\n  got %s\n", place, wanted, got);
    exit(1);
}

void same(const char *place, const char *text, const char *wanted) {
    if (strcmp(text, wanted)) fail(place, wanted, text);
}

void holds(const char *place, const char *text, const char *part) {
    if (!strstr(text, part)) fail(place, part, text);
}

void expect(const char *place, parabiont_status got, parabiont_status wanted, const char *reason) {
    if (err == UNSET || (got == PARABIONT_OK) != (err == NULL)) fail(place, "err to follow the status", "otherwise");
    if (got != wanted) fail(place, format("status %d", wanted), format("%d %s", got, parabiont_error_json(err).ptr));
    if (got == PARABIONT_OK) return;
    failure = copy(parabiont_error_json(err));
    if (strcmp(parabiont_error_reason(err), reason)) fail(place, reason, failure);
    same(place, parabiont_error_message(err), member(failure, "message"));
    parabiont_error_free(err);
}

const char *last_failure(void) { return failure; }

char *copy(parabiont_str text) {
    CHECK(text.ptr[text.len] == '\0');
    return memcpy(allocate(text.len), text.ptr, text.len);
}

char *take_out(void) {
    char *text = copy(parabiont_buffer_str(out));
    parabiont_buffer_free(out);
    return text;
}

char *format(const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    size_t len = (size_t)vsnprintf(NULL, 0, pattern, values);
    va_end(values);
    char *text = allocate(len);
    va_start(values, pattern);
    vsnprintf(text, len + 1, pattern, values);
    va_end(values);
    return text;
}

char *slurp(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) fail(HERE, "a file", path);
    size_t len = (size_t)ftell(file);
    char *text = allocate(len);
    rewind(file);
    CHECK(fread(text, 1, len, file) == len);
    fclose(file);
    return text;
}

static unsigned long hex4(const char *digits) {
    char four[5] = {0};
    return strtoul(memcpy(four, digits, 4), NULL, 16);
}

static char *put_utf8(char *to, unsigned long c) {
    int trailing = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    *to++ = (char)("\x00\xc0\xe0\xf0"[trailing] | c >> 6 * trailing);
    while (trailing--) *to++ = (char)(0x80 | (c >> 6 * trailing & 0x3f));
    return to;
}

parabiont_str member_str(const char *json, const char *key) {
    const char *name = format("\"%s\":", key), *from = strstr(json, name);
    if (from) from += strlen(name) + (from[strlen(name)] == ' ');
    if (!from || *from++ != '"') fail(HERE, format("a string called %s", key), json);

    static const char escapes[] = "b\bf\fn\nr\rt\t\"\"\\\\//";
    char *text = allocate(strlen(from)), *to = text;
    while (*from != '"') {
        if (*from != '\\') {
            *to++ = *from++;
        } else if (from[1] != 'u') {
            *to++ = strchr(escapes, from[1])[1];
            from += 2;
        } else {
            unsigned long c = hex4(from + 2);
            from += 6;
            if (c >> 10 == 0xd800 >> 10) {
                c = 0x10000 + ((c & 0x3ff) << 10 | (hex4(from + 2) & 0x3ff));
                from += 6;
            }
            to = put_utf8(to, c);
        }
    }
    return (parabiont_str){text, (size_t)(to - text)};
}

const char *member(const char *json, const char *key) { return member_str(json, key).ptr; }
