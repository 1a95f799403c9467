// A build tool: writes a text file as a C string, with its `#include "..."` lines expanded, each
// file once.
//
// Usage: embed ROOT INPUT OUTPUT DEPFILE. Includes are relative to ROOT. The string is named
// source_ and the input's base name.
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FILES = 256,
    LONGEST = 4096
};

struct embedding {
    const char *root;
    FILE *output;
    FILE *depfile;
    char seen[MOST_FILES][128];
    int seen_count;
};

static void put_bytes(const struct embedding *embedding, const char *text)
{
    for (; *text; text++)
        fprintf(embedding->output, "'\\%o',%s", (unsigned char)*text, *text == '\n' ? "\n" : "");
}

// So that a compiler's messages name the real file and line.
static void put_place(const struct embedding *embedding, const char *name, int line)
{
    char directive[LONGEST];
    snprintf(directive, sizeof directive, "#line %d \"%s\"\n", line, name);
    put_bytes(embedding, directive);
}

static bool expand(struct embedding *embedding, const char *path, const char *name);

static bool include(struct embedding *embedding, const char *name)
{
    for (int i = 0; i < embedding->seen_count; i++)
        if (strcmp(embedding->seen[i], name) == 0)
            return true;
    if (embedding->seen_count == MOST_FILES)
        return false;
    snprintf(embedding->seen[embedding->seen_count++], sizeof *embedding->seen, "%s", name);
    char path[LONGEST];
    snprintf(path, sizeof path, "%s/%s", embedding->root, name);
    fputc(' ', embedding->depfile);
    for (const char *c = path; *c; c++)
        fprintf(embedding->depfile, *c == ' ' ? "\\%c" : "%c", *c);
    put_place(embedding, name, 1);
    return expand(embedding, path, name);
}

static bool expand(struct embedding *embedding, const char *path, const char *name)
{
    FILE *input = fopen(path, "r");
    if (!input) {
        perror(path);
        return false;
    }
    bool good = true;
    char line[LONGEST];
    for (int number = 1; good && fgets(line, sizeof line, input); number++) {
        char included[128];
        if (sscanf(line, "#include \"%127[^\"]\"", included) == 1) {
            good = include(embedding, included);
            put_place(embedding, name, number + 1);
        } else {
            put_bytes(embedding, strcmp(line, "#pragma once\n") == 0 ? "\n" : line);
        }
    }
    fclose(input);
    return good;
}

int main(int count, char **words)
{
    static struct embedding embedding;
    if (count != 5)
        return 2;
    embedding.root = words[1];
    embedding.output = fopen(words[3], "w");
    embedding.depfile = fopen(words[4], "w");
    if (!embedding.output || !embedding.depfile)
        return 1;
    const char *slash = strrchr(words[2], '/');
    const char *name = slash ? slash + 1 : words[2];
    fputs("const char source_", embedding.output);
    for (const char *c = name; *c && *c != '.'; c++)
        fputc(isalnum((unsigned char)*c) ? *c : '_', embedding.output);
    fputs("[] = {\n", embedding.output);
    fprintf(embedding.depfile, "%s:", words[3]);
    const bool good = expand(&embedding, words[2], name);
    fputs("0};\n", embedding.output);
    fputc('\n', embedding.depfile);
    return fclose(embedding.output) || fclose(embedding.depfile) || !good;
}
