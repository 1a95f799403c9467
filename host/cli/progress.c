// Shows progress: a bar on a terminal, and a plain line now and then elsewhere.
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"

enum {
    BAR_WIDTH = 20
};

static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
    caught = number;
}

int meter_signal(void)
{
    return caught;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void show(struct meter *meter, double elapsed)
{
    const silt_progress *progress = &meter->last;
    const double done = (double)progress->step / (double)progress->steps;
    const long long left = (long long)(elapsed * (1 - done) / done);
    if (meter->terminal) {
        fputs("\r[", stderr);
        for (int i = 0; i < BAR_WIDTH; i++)
            fputc(i < done * BAR_WIDTH ? '#' : '.', stderr);
        fputs("] ", stderr);
    } else {
        fprintf(stderr, "%s %lld of %lld, ", meter->counts_frames ? "frame" : "step",
                (long long)progress->step, (long long)progress->steps);
    }
    fprintf(stderr, "%.0f%%, ", 100 * done);
    if (!meter->counts_frames)
        fprintf(stderr, "%.3g M particle-steps/s, ", 1e-6 * meter->work / elapsed);
    fprintf(stderr, "%lld:%02lld:%02lld left%s", left / 3600, left / 60 % 60, left % 60,
            meter->terminal ? "\033[K" : "\n");
    meter->drawn = meter->terminal;
}

static bool on_progress(const silt_progress *progress, void *context)
{
    struct meter *meter = context;
    meter->work += (double)(progress->step - meter->last.step) * (double)progress->particles;
    meter->last = *progress;
    const double now = seconds_now();
    if (!meter->quiet && progress->step > 0 && now - meter->shown >= (meter->terminal ? 0.1 : 5)) {
        meter->shown = now;
        show(meter, now - meter->start);
    }
    return !caught;
}

static void clear_bar(struct meter *meter)
{
    if (meter->drawn)
        fputs("\r\033[K", stderr);
    meter->drawn = false;
}

static void on_warning(const char *message, void *context)
{
    clear_bar(context);
    fprintf(stderr, "warning: %s\n", message);
}

void meter_attach(struct meter *meter, const struct arguments *arguments, silt_options *options)
{
    *meter =
        (struct meter){.quiet = arguments->values[OPTION_QUIET], .terminal = isatty(STDERR_FILENO)};
    options->progress = on_progress;
    options->warning = on_warning;
    options->context = meter;
}

// Only now, since a driver's compiler installs handlers of its own when it loads. A second signal
// ends the program at once.
void meter_start(struct meter *meter)
{
    struct sigaction action = {.sa_flags = SA_RESTART | SA_RESETHAND};
    action.sa_handler = catch_signal;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    meter->start = meter->shown = seconds_now();
}

double meter_finish(struct meter *meter)
{
    clear_bar(meter);
    return seconds_now() - meter->start;
}
