// Runs ffmpeg, with no shell between, and feeds it raw pictures.
#include "render/movie.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"

extern char **environ;

// Video codecs halve the colour's resolution, and so need even sizes.
#define VIDEO "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p"
#define OWN_PALETTE "split[a][b];[a]palettegen[p];[b][p]paletteuse"

const char *const RENDER_EXTENSIONS[] = {".png", ".mp4", ".mov", ".mkv", ".webm", ".gif", NULL};
static const char *const MUXERS[][2] = {{NULL, NULL},        {"mp4", VIDEO},  {"mov", VIDEO},
                                        {"matroska", VIDEO}, {"webm", VIDEO}, {"gif", OWN_PALETTE}};

// Returns 0 or an errno. In a group of its own, the encoder is spared the terminal's Ctrl-C.
static int start(struct movie *movie, const char *const *words, int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(movie->messages), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(movie->messages), STDERR_FILENO);
    pid_t encoder = 0;
    const int cause =
        posix_spawnp(&encoder, *words, &actions, &attributes, (char *const *)words, environ);
    movie->encoder = cause ? 0 : encoder;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// A socket, unlike a pipe, can be written without the risk of SIGPIPE.
static int connect_and_start(struct movie *movie, const char *const *words)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    const int cause = start(movie, words, ends[0]);
    close(ends[0]);
    if (cause)
        close(ends[1]);
    movie->socket = ends[1];
    return cause;
}

silt_status movie_open(struct movie *movie, const char *path, int format,
                       const struct canvas *canvas, double fps, silt_error *error)
{
    TRY(draft_open(&movie->draft, path, error));
    TRY(draft_scratch(&movie->draft, &movie->messages, error));
    char size[32];
    snprintf(size, sizeof size, "%dx%d", canvas->width, canvas->height);
    const struct number_text rate = number_format(fps);
    // With the prefix, no name can be taken for an option or an address.
    struct text file = {0};
    text_add(&file, "file:%s", movie->draft.partial.data);
    if (file.failed)
        return FAIL_MEMORY(error);
    // clang-format off
    const char *const words[] = {
        "ffmpeg", "-loglevel", "error", "-nostdin", "-y",
        "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size, "-framerate", rate.digits,
        "-i", "pipe:0",
        "-filter_complex", MUXERS[format][1], "-f", MUXERS[format][0], file.data, NULL};
    // clang-format on
    const int cause = connect_and_start(movie, words);
    text_free(&file);
    if (cause && cause != ENOENT)
        return FAIL(error, SILT_WRITE_ERROR, "cannot start ffmpeg: %s", strerror(cause));
    return SILT_OK;
}

// Ends the encoder's input, and waits for it.
static silt_status stop(struct movie *movie, bool all_sent, silt_error *error)
{
    close(movie->socket);
    int ending = 0;
    pid_t waited = 0;
    do
        waited = waitpid(movie->encoder, &ending, 0);
    while (waited < 0 && errno == EINTR);
    movie->encoder = 0;
    char said[512] = "";
    rewind(movie->messages);
    size_t length = fread(said, 1, sizeof said - 1, movie->messages);
    while (length && said[length - 1] == '\n')
        said[--length] = '\0';
    // It prints only errors, and may exit with 0 after one in writing the file's end.
    if (all_sent && ending == 0 && length == 0)
        return SILT_OK;
    return FAIL(error, SILT_WRITE_ERROR, "cannot write %s: ffmpeg failed%s%s", movie->draft.path,
                length ? ": " : "", said);
}

silt_status movie_add(struct movie *movie, const struct canvas *canvas, silt_error *error)
{
    const size_t size = 3 * (size_t)canvas->width * (size_t)canvas->height;
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(movie->socket, canvas->pixels + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return stop(movie, false, error);
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return SILT_OK;
}

silt_status movie_finish(struct movie *movie, silt_status status, silt_error *error)
{
    if (movie->encoder && status == SILT_OK) {
        status = stop(movie, true, error);
    } else if (movie->encoder) {
        kill(movie->encoder, SIGKILL);
        stop(movie, false, NULL);
    }
    if (movie->messages)
        fclose(movie->messages);
    movie->messages = NULL;
    return draft_finish(&movie->draft, status, error);
}
