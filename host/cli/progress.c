// Shows progress: a bar on a terminal, and a plain line now and then elsewhere.
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli/cli.h"

#define COMPILING "compiling kernels for this device and kind of scene"

enum {
    BAR_WIDTH = 20
};

static volatile sig_atomic_t caught;
static volatile sig_atomic_t checkpoint_asked;
static _Atomic long long caught_at; // in milliseconds

// A second signal ends the program at once. But `timeout` and job schedulers send one to the
// process and again to its group, so a repeat within a second does not count.
static void catch_stop(int number)
{
    const long long now = (long long)(1000 * seconds_now());
    if (!caught) {
        caught_at = now;
        caught = number;
    } else if (caught_at && now - caught_at > 1000) {
        signal(number, SIG_DFL);
        raise(number);
    } else if (!caught_at) {
        caught_at = now;
    }
}

static void catch_request(int number)
{
    (void)number;
    checkpoint_asked = 1;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_flags = SA_RESTART};
    action.sa_handler = handler;
    sigaction(number, &action, NULL);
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
    const long long left = (long long)(elapsed * (double)(progress->steps - progress->step) /
                                       (double)(progress->step - meter->first_step));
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

bool progress_note_compiling(const silt_progress *progress, void *context)
{
    (void)context;
    static bool noted;
    if (progress->compiling && !noted) {
        fputs(COMPILING "\n", stderr);
        noted = true;
    }
    return true;
}

static bool show_compiling(struct meter *meter, const silt_progress *progress)
{
    if (!meter->terminal)
        return progress_note_compiling(progress, NULL);
    fprintf(stderr, "\r" COMPILING ": part %lld\033[K", (long long)progress->compiling);
    meter->drawn = true;
    return true;
}

static bool on_progress(const silt_progress *progress, void *context)
{
    struct meter *meter = context;
    if (progress->compiling)
        return show_compiling(meter, progress);
    meter->work += (double)(progress->step - meter->last.step) * (double)progress->particles;
    meter->last = *progress;
    const double now = seconds_now();
    if (!meter->quiet && progress->step > meter->first_step &&
        now - meter->shown >= (meter->terminal ? 0.1 : 5)) {
        meter->shown = now;
        show(meter, now - meter->start);
    }
    if (!caught && meter->deadline > 0 && now >= meter->deadline &&
        progress->step < progress->steps)
        caught = SIGALRM;
    return !caught;
}

static bool on_checkpoint(void *context)
{
    (void)context;
    if (!checkpoint_asked)
        return false;
    checkpoint_asked = 0;
    return true;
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
    options->checkpoint = on_checkpoint;
    options->context = meter;
    handle(SIGUSR1, catch_request);
    struct sigaction hangup;
    meter->detached = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
}

// Only now, since a driver's compiler installs handlers of its own when it loads.
void meter_start(struct meter *meter)
{
    handle(SIGINT, catch_stop);
    handle(SIGTERM, catch_stop);
    handle(SIGHUP, meter->detached ? SIG_IGN : catch_stop);
    handle(SIGUSR1, catch_request);
    meter->start = meter->shown = seconds_now();
}

double meter_finish(struct meter *meter)
{
    clear_bar(meter);
    return seconds_now() - meter->start;
}
