// The `silt` command: picks a subcommand.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static const struct command *const COMMANDS[] = {&NEW_COMMAND,
                                                 &RUN_COMMAND,
                                                 &CHECK_COMMAND,
                                                 &DEVICES_COMMAND,
                                                 &VERIFY_COMMAND,
                                                 &BENCH_COMMAND,
                                                 &INFO_COMMAND,
                                                 &ANALYZE_COMMAND,
                                                 &RENDER_COMMAND,
                                                 &EXPORT_COMMAND,
                                                 NULL};

static void print_overview(FILE *stream)
{
    fputs("silt: a particle simulator for mud\n\nUsage: silt COMMAND [ARGUMENTS]\n\nCommands:\n",
          stream);
    for (const struct command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream,
            "\n`silt COMMAND --help` says more, and `silt --version` gives the "
            "version.\n\nExample:\n  %s\n",
            RUN_COMMAND.example);
}

static int dispatch(int count, char **words)
{
    if (count == 0) {
        print_overview(stderr);
        return SILT_BAD_INPUT;
    }
    const bool help = !strcmp(*words, "--help") || !strcmp(*words, "-h") || !strcmp(*words, "help");
    if (help && count > 1)
        return dispatch(2, (char *[]){words[1], "--help"});
    if (help) {
        print_overview(stdout);
        return 0;
    }
    if (strcmp(*words, "--version") == 0) {
        printf("silt %s\n", silt_version());
        return 0;
    }
    for (const struct command *const *command = COMMANDS; *command; command++)
        if (strcmp(*words, (*command)->name) == 0)
            return command_execute(*command, count - 1, words + 1);
    fprintf(stderr, "silt: unknown command '%s'; expected one of", *words);
    for (const struct command *const *command = COMMANDS; *command; command++)
        fprintf(stderr, " %s", (*command)->name);
    fputs("\n", stderr);
    return SILT_BAD_INPUT;
}

int main(int count, char **words)
{
    signal(SIGXFSZ, SIG_IGN); // a size limit is then a failed write, like a full disk
    const int status = dispatch(count - 1, words + 1);
    if ((fflush(stdout) || ferror(stdout)) && status == 0) {
        fprintf(stderr, "silt: cannot write the results: %s\n", strerror(errno));
        return SILT_WRITE_ERROR;
    }
    return status;
}
